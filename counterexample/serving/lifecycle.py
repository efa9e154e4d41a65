"""The life of a service process.

It prints one line on stdout, `ready ADDRESS`, `failed REASON` or `misconfigured REASON`, and stops on SIGTERM or
SIGINT, after giving its work time to end. With --child it gives none, and also stops when its stdin closes, as it does
however its parent dies, `kill -9` included.
"""

import argparse
import gc
import logging
import os
import re
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from types import TracebackType
from typing import NoReturn, Self

from counterexample import settings
from counterexample.errors import InvalidInput
from counterexample.serving.logs import start_logging as start_logging

_LOOPBACK = ("unix:", "127.0.0.1:", "localhost:", "[::1]:")
_HOST_AND_PORT = re.compile(r"(?:[\w.-]+|\[[0-9a-fA-F:.]+\]):([0-9]{1,5})")
_SIGNAL_SECONDS = 0.5
_SHORTEST_TOKEN = 16
_USUAL_DRAIN_SECONDS = 20


class Lifecycle:
    def __init__(
        self,
        name: str,
        optional_flags: dict[str, str] | None = None,
        switches: dict[str, str] | None = None,
        **required_flags: str,
    ) -> None:
        gc.disable()  # imports make no garbage, and collecting during them is a tenth of start-up
        # pydantic would read every installed package's metadata in search of plugins.
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
        parser = argparse.ArgumentParser(prog=f"python -m counterexample_{name}")
        parser.add_argument("--listen", required=True, help="unix:PATH or HOST:PORT; beyond loopback it needs a token")
        parser.add_argument("--metrics", default="", help="HOST:PORT for /metrics, /healthz and /readyz")
        parser.add_argument("--child", action="store_true", help="stop when stdin closes")
        for flag, meaning in required_flags.items():
            parser.add_argument(f"--{flag}", required=True, help=meaning)
        for flag, meaning in (optional_flags or {}).items():
            parser.add_argument(f"--{flag}", default="", help=meaning)
        for flag, meaning in (switches or {}).items():
            parser.add_argument(f"--{flag}", action="store_true", help=meaning)
        self.flags = parser.parse_args()
        self.address: str = self.flags.listen
        if not (self.address.startswith("unix:") or _is_host_and_port(self.address)):
            parser.error("--listen takes unix:PATH or HOST:PORT")
        if self.flags.metrics and not _is_host_and_port(self.flags.metrics):
            parser.error("--metrics takes HOST:PORT")
        self.is_public = not self.address.startswith(_LOOPBACK)
        start_logging(name)
        self.log = logging.getLogger(name)
        self._stopping = threading.Event()
        self._cleanup = ExitStack()
        try:
            self._require_token()
            self.drain_seconds = (
                0 if self.flags.child else settings.number("DRAIN_SECONDS", _USUAL_DRAIN_SECONDS, 0, 3600)
            )
        except InvalidInput as error:
            self.fail(str(error), misconfigured=True)

    @property
    def is_stopping(self) -> bool:
        return self._stopping.is_set()

    def __enter__(self) -> Self:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self._stopping.set())
        if self.flags.child:
            threading.Thread(target=self._follow_parent, daemon=True).start()
            self.on_stop(self._remove_socket)
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        if isinstance(error, Exception):
            self.log.error("stopped by an error", exc_info=error)
        try:
            self._cleanup.close()
        finally:
            # Nothing is left to save, and the interpreter's own shutdown would keep the user waiting.
            os._exit(1 if kind else 0)

    def on_stop(self, action: Callable[[], object]) -> None:
        """Actions run in reverse order."""
        self._cleanup.callback(action)

    def ready(self, address: str) -> None:
        gc.freeze()
        gc.enable()
        announce(f"ready {address}")

    def fail(self, reason: str, *, misconfigured: bool = False) -> NoReturn:
        announce(f"{'misconfigured' if misconfigured else 'failed'} {' '.join(reason.split())}")
        raise SystemExit(1)

    def wait(self) -> None:
        # A signal that lands on another thread does not wake this one, which alone can run its handler.
        while not self._stopping.wait(_SIGNAL_SECONDS):
            pass

    def _require_token(self) -> None:
        for address in filter(None, (self.address, self.flags.metrics)):
            if not address.startswith(_LOOPBACK) and len(settings.token()) < _SHORTEST_TOKEN:
                raise InvalidInput(
                    f"anyone who can reach {address} could use it; set COUNTEREXAMPLE_TOKEN to {_SHORTEST_TOKEN} or "
                    "more random characters"
                )
        if not re.fullmatch("[ -~]*", settings.token()):
            raise InvalidInput("COUNTEREXAMPLE_TOKEN holds a character that cannot be sent; keep to printable ASCII")

    def _follow_parent(self) -> None:
        await_parent()
        self._stopping.set()

    def _remove_socket(self) -> None:
        """The last child to stop also removes the private folder, since the parent may be dead."""
        if self.address.startswith("unix:"):
            path = self.address.removeprefix("unix:")
            with suppress(OSError):
                os.unlink(path)
            with suppress(OSError):
                os.rmdir(os.path.dirname(path))


def _is_host_and_port(address: str) -> bool:
    found = _HOST_AND_PORT.fullmatch(address)
    return found is not None and int(found[1]) < 1 << 16


def await_parent() -> None:
    """Returns when it has died, or has closed our stdin to stop us."""
    while os.read(sys.stdin.fileno(), 1024):
        pass


def announce(line: str) -> None:
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), line.encode(errors="replace") + b"\n")
