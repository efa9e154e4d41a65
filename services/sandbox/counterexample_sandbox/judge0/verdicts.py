"""From how a program ended to what Judge0 would have said."""

import signal

from counterexample_sandbox.judge0.submissions import Options, Result, Status
from counterexample_sandbox.languages.builds import Build
from counterexample_sandbox.oneshot import Completed

_TRAILING = b" \t\r\v\f\0"
_OWN_STATUS: dict[int, Status] = {
    signal.SIGSEGV: Status.SIGSEGV,
    signal.SIGXFSZ: Status.SIGXFSZ,
    signal.SIGFPE: Status.SIGFPE,
    signal.SIGABRT: Status.SIGABRT,
}
# The signal by which Judge0 would have enforced each limit. Clients know a memory kill by its exit code, 137.
_LIMIT_SIGNALS = {
    "memory_limit": signal.SIGKILL,
    "process_limit": signal.SIGKILL,
    "output_limit": signal.SIGXFSZ,
    "disk_limit": signal.SIGXFSZ,
}


def of_failed_build(build: Build) -> Result:
    assert build.ending
    reason, output = build.ending.reason, build.output
    if reason in ("cpu_limit", "wall_limit"):
        output = b"Compilation time limit exceeded."
    elif reason in _LIMIT_SIGNALS:
        output += f"\nCompilation {reason.replace('_', ' ')} exceeded.".encode()
    return Result(Status.COMPILATION_ERROR, compile_output=output or None, end_reason=reason)


def of_run(done: Completed, options: Options, expected: bytes | None, *, is_own_script: bool) -> Result:
    """Judge0 runs a program under a shell, which turns a signal into an exit code, unless the script is the user's."""
    ending = done.ending
    reason = "cpu_limit" if 0 < options.cpu_time_limit < ending.cpu_seconds else ending.reason
    result = Result(
        stdout=done.stdout or None,
        stderr=done.stderr or None,
        time=round(ending.cpu_seconds, 3),
        wall_time=round(ending.wall_seconds, 3),
        memory=ending.peak_memory_bytes >> 10,
        exit_code=0,
        end_reason=reason,
        end_signal=ending.signal or None,
    )
    if reason in ("cpu_limit", "wall_limit"):
        clock = " (wall clock)" if reason == "wall_limit" else ""
        return result._replace(status=Status.TIME_LIMIT_EXCEEDED, message=f"Time limit exceeded{clock}")
    if is_own_script and (reason == "signalled" or ending.signal == signal.SIGXFSZ):
        status = _OWN_STATUS.get(ending.signal, Status.OTHER)
        return result._replace(status=status, exit_signal=ending.signal, message=f"Caught fatal signal {ending.signal}")
    fatal = _LIMIT_SIGNALS.get(reason, ending.signal)
    if fatal and reason != "output_limit":
        notice = f"{signal.strsignal(fatal)}\n".encode()
        merged = options.redirect_stderr_to_stdout
        result = (
            result._replace(stdout=done.stdout + notice) if merged else result._replace(stderr=done.stderr + notice)
        )
    if code := 128 + fatal if fatal else ending.exit_code:
        return result._replace(status=Status.NZEC, exit_code=code, message=f"Exited with error status {code}")
    # As in Judge0, printing nothing matches no expected output, not even an empty one.
    matches = expected is None or (bool(done.stdout) and _lines(done.stdout) == _lines(expected))
    return result._replace(status=Status.ACCEPTED if matches else Status.WRONG_ANSWER)


def _lines(output: bytes) -> bytes:
    return b"\n".join(line.rstrip(_TRAILING) for line in output.split(b"\n")).rstrip(b"\n")
