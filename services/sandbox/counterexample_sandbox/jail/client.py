"""The service's side of the launcher. Safe to use from many threads."""

import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from weakref import WeakSet

from counterexample_sandbox.jail import folders, messages, trees
from counterexample_sandbox.jail.layers import LANDLOCK_ABI_SETTING, WITHOUT_SETTING, Layers
from counterexample_sandbox.jail.messages import Ending, EndReason, Launch, Order
from counterexample_sandbox.jail.usage import Meter, Usage
from counterexample_sandbox.jail.watchdog import signal_group

_PASSED_SETTINGS = (WITHOUT_SETTING, LANDLOCK_ABI_SETTING, "TMPDIR", "PYTHONPATH", "LD_LIBRARY_PATH", "PATH", "HOME")


class JailError(Exception):
    """A fault of the jail, which says nothing about the program."""


class JailedProcess:
    """A running program. Closing it kills whatever is left."""

    def __init__(self, peer: socket.socket, group: int, meter: Meter, launch: Launch, folder: str) -> None:
        self.files_left: trees.Tree = {}
        self._launch = launch
        self._folder = folder
        self._peer = peer
        self._group = group
        self._meter = meter
        self._sending = threading.Lock()
        self._ending: Ending | None = None
        self._was_killed_directly = False

    def fileno(self) -> int:
        """Readable once the program has ended."""
        return self._peer.fileno()

    def usage(self) -> Usage:
        return self._meter.with_every_thread(self._meter.measure(self._group)[self._group])

    def kill(self, reason: EndReason = "signalled") -> None:
        with self._sending, suppress(OSError):
            messages.send(self._peer, reason)

    def kill_directly(self) -> None:
        """For when the launcher is dead."""
        if self._ending is None and not self._was_killed_directly:
            self._was_killed_directly = True  # only once, since the group's id will be given out again
            signal_group(self._group, signal.SIGKILL)

    def wait(self) -> Ending:
        """Returns once the run's processes and its folder are gone."""
        if self._ending is None:
            try:
                self._ending = self._collect(Ending(*messages.receive(self._peer)))
            except EOFError:
                self.kill_directly()
                raise JailError("the jail's launcher died") from None
            _discard(self._folder)  # if this fails, the launcher tries again and reports it
        return self._ending

    def _collect(self, ending: Ending) -> Ending:
        launch = self._launch
        if launch.collect_all_but is not None and ending.succeeded:
            try:
                most_bytes = trees.size(launch.files) + launch.limits.disk_bytes
                self.files_left = trees.read(self._folder, launch.collect_all_but, most_bytes)
            except (trees.TooLarge, OSError):
                return ending._replace(reason="disk_limit")
        return ending

    def close(self) -> None:
        if self._ending is None:
            self.kill()
        with suppress(JailError):
            self.wait()
        with self._sending:
            self._peer.close()


class Jail:
    """Starts the launcher at once and waits for it only when first needed, so that start-ups overlap."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._meter: Meter | None = None
        self._started = WeakSet[JailedProcess]()
        self._start_launcher()

    @property
    def layers(self) -> Layers:
        with self._lock:
            return self._ready()

    def start(self, launch: Launch, streams: Sequence[int]) -> JailedProcess:
        """`streams` become the program's descriptors 0, 1, 2... The caller still closes its own copies."""
        with self._lock:
            self._ready()
            meter = self._meter = self._meter or Meter()
            folder = os.path.join(self._root, os.urandom(6).hex())
        with ExitStack() as undo:
            undo.callback(_discard, folder)
            try:
                made = trees.write(folder, launch.files)
            except OSError as error:
                raise JailError(f"cannot write a run's files: {error.strerror}") from None
            # What the run is given does not count against it.
            disk_bytes = launch.limits.disk_bytes + trees.size(launch.files) + len(made) * folders.ENTRY_BYTES
            limits = launch.limits._replace(disk_bytes=disk_bytes, given_entries=len(made))
            order = Order(launch.command, folder, launch.environment, launch.readable, limits)
            ours, theirs = socket.socketpair()
            undo.enter_context(ours)
            try:
                with theirs, self._lock:
                    socket.send_fds(self._control, [b"+"], [theirs.fileno(), *streams])
                    # Under the lock, so that the launcher is not left waiting while another thread runs.
                    messages.send(ours, (made, order.to_wire()))
                answer = messages.receive(ours)
            except (OSError, EOFError):
                answer = "the jail's launcher died"
            if isinstance(answer, str):
                raise JailError(answer)
            undo.pop_all()
        process = JailedProcess(ours, answer, meter, launch, folder)
        with self._lock:
            self._started.add(process)
        return process

    def close(self) -> None:
        """Returns once every run is dead and its folder gone."""
        with self._lock:
            self._control.close()
            if self._launcher.wait():
                self._remove_leftovers()
            else:  # it stops short if we were removing a run's folder at the same time
                _discard(self._root)

    def _start_launcher(self) -> None:
        self._control, theirs = socket.socketpair()
        self._layers: Layers | None = None
        self._root = ""
        with theirs:
            self._launcher = subprocess.Popen(
                [sys.executable, "-P", "-m", "counterexample_sandbox.jail.launcher", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                env={name: os.environ[name] for name in _PASSED_SETTINGS if name in os.environ},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,  # it must outlive a kill of the service's group, to clean up
            )

    def _ready(self) -> Layers:
        if self._control.fileno() < 0:
            raise JailError("the sandbox is shutting down")
        if self._layers and self._launcher.poll() is not None:
            self._control.close()
            self._remove_leftovers()
            self._start_launcher()
        if self._layers is None:
            try:
                answer = messages.receive(self._control)
            except EOFError:
                answer = "the jail's launcher did not start"
            if isinstance(answer, str):
                raise JailError(answer)
            self._layers, self._root = Layers(*answer[0]), answer[1]
        return self._layers

    def _remove_leftovers(self) -> None:
        """A launcher that was killed could not do this itself. The runs go first, so that none can swap a folder."""
        for process in self._started:
            process.kill_directly()
        _discard(self._root)


def _discard(folder: str) -> None:
    with suppress(OSError):
        folders.remove(folder)
