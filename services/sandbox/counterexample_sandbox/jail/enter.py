"""The steps between fork and exec. Any that fails stops the run before the program starts."""

import fcntl
import math
import os
import resource
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from counterexample_sandbox.jail import landlock, linux, seccomp, uids
from counterexample_sandbox.jail.layers import Layers
from counterexample_sandbox.jail.messages import Limits, Order

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"

_OPEN_FILES = 512


def spawn(order: Order, layers: Layers, uid: int | None, streams: list[int]) -> int:
    """Starts the program with `streams` as its descriptors 0, 1, 2... Returns its pid, also its group's id."""
    ruleset = landlock.build_ruleset(layers.landlock_abi, order.folder, order.readable) if layers.landlock_abi else None
    failure_reader, failure_writer = os.pipe()
    try:
        pid = os.fork()
        if pid == 0:
            _enter(order, layers, uid, streams, ruleset, failure_writer)
    except OSError:
        os.close(failure_reader)
        raise
    finally:
        os.close(failure_writer)
        if ruleset is not None:
            os.close(ruleset)
    with open(failure_reader, "rb") as reader:
        failure = reader.read()  # exec closes the pipe
    if failure:
        os.waitpid(pid, 0)
        raise OSError(failure.decode(errors="replace"))
    return pid


def _enter(
    order: Order, layers: Layers, uid: int | None, streams: list[int], ruleset: int | None, failure: int
) -> NoReturn:
    try:
        os.setsid()
        os.chdir(order.folder)
        os.umask(0o077)
        _reset_signals()
        _drop_privileges(layers, uid)
        if ruleset is not None:
            landlock.restrict_self(ruleset, order.readable)
        failure = fcntl.fcntl(failure, fcntl.F_DUPFD_CLOEXEC, len(streams))
        _arrange_descriptors(streams)
        _set_limits(order.limits, own_uid=uid is not None)
        if layers.seccomp_filter:
            seccomp.load(layers.seccomp_filter)
        basics = {"PATH": SYSTEM_PATH, "HOME": order.folder, "TMPDIR": order.folder, "LANG": "C.UTF-8"}
        os.execve(order.command[0], order.command, basics | order.environment)
    except BaseException as error:
        os.write(failure, f"cannot start {order.command[0]}: {error}".encode(errors="replace"))
    finally:
        os._exit(127)


def _reset_signals() -> None:
    """Ignored signals stay ignored across exec, and Python ignores some."""
    for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)


def _drop_privileges(layers: Layers, uid: int | None) -> None:
    with suppress(OSError), open("/proc/self/oom_score_adj", "wb", buffering=0) as score:
        score.write(b"1000")  # if memory runs out between polls, the kernel takes the run and not the service
    if uid is not None:
        uids.become(uid)
    try:
        linux.drop_capabilities()
        linux.prctl(linux.PR_SET_NO_NEW_PRIVS, 1)
        linux.prctl(linux.PR_SET_PDEATHSIG, signal.SIGKILL)
    except OSError:
        if layers.tier != "limits_only":
            raise


def _arrange_descriptors(streams: list[int]) -> None:
    """Every other descriptor of the launcher closes on exec."""
    clear_of_targets = [fcntl.fcntl(stream, fcntl.F_DUPFD_CLOEXEC, len(streams)) for stream in streams]
    for target, stream in enumerate(clear_of_targets):
        os.dup2(stream, target)


def _set_limits(limits: Limits, own_uid: bool) -> None:
    _lower(resource.RLIMIT_CORE, 0)
    _lower(resource.RLIMIT_CPU, math.ceil(limits.cpu_seconds) + 1)
    _lower(resource.RLIMIT_FSIZE, limits.file_bytes)
    _lower(resource.RLIMIT_NOFILE, _OPEN_FILES)
    if own_uid:
        _lower(resource.RLIMIT_NPROC, limits.processes)  # counted by uid, so useless with a shared one
    try:
        _lower(resource.RLIMIT_STACK, limits.stack_bytes)
    except ValueError:
        if sys.platform == "linux":  # macOS refuses to resize the stack of some processes
            raise
    # Only on request: Node and the JVM reserve far more address space than they use. The watchdog counts memory.
    if limits.address_space_bytes:
        _lower(resource.RLIMIT_AS, limits.address_space_bytes)


def _lower(limit: int, value: int) -> None:
    _, ceiling = resource.getrlimit(limit)
    if ceiling != resource.RLIM_INFINITY:
        value = min(value, ceiling)
    resource.setrlimit(limit, (value, value))
