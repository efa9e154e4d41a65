"""Why a whole program failed, read from its exit status and its last words."""

import json
import re
import signal
from collections.abc import Callable
from typing import NamedTuple

from counterexample.v1 import sandbox_pb2 as pb
from counterexample_orchestrator.execution import sanitizers
from counterexample_orchestrator.execution.outcomes import Fault, Resource
from counterexample_orchestrator.spec.values import Language

# JavaScript threw something that is no Error, which only a `throw` statement does.
UNCAUGHT_VALUE = "uncaught exception"

_LONGEST_LINE = 400
_ACCIDENTS = re.compile(r"/\S*counterexample-jails-\w+/\w+/| ?(?:at )?\b0x[0-9a-f]{6,}|@[0-9a-f]{6,8}\b")
# Each is matched from the start of an error's type, so a program's own message cannot pass for one.
_RESOURCES: tuple[tuple[Resource, re.Pattern[str]], ...] = (
    (
        "stack",
        re.compile(
            r"RecursionError|RangeError: Maximum call stack|\w*StackOverflow|SystemStackError|stack overflow"
            r"|fatal error: stack overflow|runtime error 202"
        ),
    ),
    (
        "memory",
        re.compile(
            r"(No)?MemoryError|RangeError: Array buffer allocation|\w*OutOfMemory|out of memory|runtime error 203"
            r"|fatal error: (runtime: )?out of memory|Fatal error: (Allowed memory size|Out of memory)"
        ),
    ),
    (
        "range",
        re.compile(r"OverflowError|ValueError: Exceeds the limit|RangeError: (Invalid \w+( array)? length|Maximum)"),
    ),
)
# The last words of runtimes that die without a report: Perl's, Node's, Go's and the JVM's.
_LAST_WORDS = re.compile(
    r"Out of memory|(FATAL ERROR: |fatal error: |(\w+\.)*\w*Error: ).*out ?of ?memory|(\w+\.)*OutOfMemoryError"
)
_UNDEFINED_NAME = re.compile(r"NameError: name '(\w+)'|ReferenceError: ([\w$]+) is not defined")
_MISSING_MODULE = re.compile(
    r"(?:ModuleNotFoundError: No module named|Error: Cannot find (?:module|package)) '([^']+)'"
)
_OVERFLOW = re.compile(r"panic: attempt to [\w ]+ with overflow|OverflowException|EIntOverflow|runtime error 215")
_PASCAL_ERRORS = {
    "106": "invalid numeric format",
    "200": "division by zero",
    "201": "range check error",
    "202": "stack overflow",
    "203": "out of memory",
    "207": "invalid floating-point operation",
    "215": "arithmetic overflow",
    "216": "access violation",
}


class Exit(NamedTuple):
    status: int  # negative for a signal
    stdout: str
    stderr: str
    peak_memory: int = 0


def read_exit(reply: bytes) -> Exit | None:
    """None for a reply of any other kind."""
    try:
        match json.loads(reply[1:]) if reply.startswith(b"?") else None:
            case [int(status), str(stdout), str(stderr), int(peak)]:
                return Exit(status, stdout, stderr, peak)
    except (ValueError, RecursionError):
        pass
    return None


def explain(ended: Exit, language: Language, source: str, stack_bytes: int) -> Fault:
    if ended.status == -signal.SIGXFSZ:
        return Fault("printed more than 32 MiB", resource="range")
    if fault := uncaught_error(ended, language, source):
        return fault
    if ended.status >= 0:
        said = _ACCIDENTS.sub("", ended.stderr.strip().rpartition("\n")[2].strip()[:300])
        return Fault(f"exited with code {ended.status}", said, resource="memory" if _LAST_WORDS.match(said) else None)
    if ended.status == -signal.SIGSEGV and ended.peak_memory > stack_bytes * 0.9:
        return Fault("stack overflow", resource="stack")
    known = {-each.value: each.name for each in signal.Signals}
    name = f"killed by {known.get(ended.status, f'signal {-ended.status}')}"
    # Only the kernel sends SIGKILL, when the machine runs out of memory.
    return Fault(name, resource="memory" if ended.status == -signal.SIGKILL else None)


def exit_of(ending: pb.Ending, stdout: bytes, stderr: bytes) -> Exit | None:
    """None if a limit ended it."""
    if ending.reason not in (pb.END_REASON_EXITED, pb.END_REASON_SIGNALLED):
        return None
    texts = (each.decode(errors="backslashreplace") for each in (stdout, stderr))
    return Exit(-ending.signal or ending.exit_code, next(texts), next(texts), ending.peak_memory_bytes)


def uncaught_error(ended: Exit, language: Language, source: str) -> Fault | None:
    """What the language's runtime reported, as against an exit that the program chose."""
    if language in ("c", "cpp"):
        return sanitizers.read_report(ended.stderr.encode(errors="replace"))
    said = ended.stderr + ("\n" + ended.stdout[-2000:] if language == "pascal" else "")
    text = _ACCIDENTS.sub("", "\n".join(line[:_LONGEST_LINE] for line in said.splitlines()))
    found = _READERS[language](text, re.escape(source))
    if not found:
        return None
    name, message, line = found
    fault = Fault(name[:100], message.strip()[:300], line)
    resource, undefined = resource_named(str(fault)), _UNDEFINED_NAME.match(str(fault))
    missing = _MISSING_MODULE.match(str(fault))
    return fault._replace(
        line=0 if resource == "stack" else line,  # where the stack runs out is chance
        resource=resource,
        is_overflow=bool(_OVERFLOW.match(str(fault))),
        undefined_name=undefined[1] or undefined[2] if undefined else "",
        missing_module=missing[1] if missing else "",
    )


def resource_named(said: str) -> Resource | None:
    return next((each for each, sign in _RESOURCES if sign.match(said)), None)


_Error = tuple[str, str, int] | None


def _first(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text, re.MULTILINE)


def _last(pattern: str, text: str) -> re.Match[str] | None:
    return next(reversed(list(re.finditer(pattern, text, re.MULTILINE))), None)


def _line(place: re.Match[str] | None) -> int:
    return int(place[1][:9]) if place else 0


def _python(text: str, source: str) -> _Error:
    frame = _last(r'^  File ".*", line \d+', text)
    error = frame and _first(r"^(?:[\w<>]+\.)*(\w+)(?:: (.*))?$", text[frame.end() :].partition("\n")[2])
    return (error[1], error[2] or "", _line(_last(rf'^  File "{source}", line (\d+)', text))) if error else None


def _node(text: str, source: str) -> _Error:
    if _first(r"JavaScript heap out of memory|Fatal JavaScript invalid size", text):
        return "out of memory", "", 0
    error = _last(r"^(\w*(?:Error|Exception))(?: \[\w+\])?(?:: (.*))?$", text)
    if error and _first(r"^ +at ", text):
        place = _first(rf"^ +at .*{source}:(\d+)", text[error.end() :]) or _first(rf"{source}:(\d+)$", text)
        return error[1], error[2] or "", _line(place)
    return (UNCAUGHT_VALUE, "", 0) if _first(r"^Uncaught |--trace-uncaught", text) else None


def _java(text: str, source: str) -> _Error:
    start = _first(r'Exception in thread ".*?" ', text)
    trace = text[start.end() :] if start else ""
    error = _last(r"(?:\A|^Caused by: )(?:\w+[.$])*(\w+)(?:: (.*))?$", trace)
    return (error[1], error[2] or "", _line(_first(rf"\({source}:(\d+)\)", trace[error.end() :]))) if error else None


def _csharp(text: str, source: str) -> _Error:
    if _first(r"^Stack overflow", text):
        return "stack overflow", "", 0
    error = _first(r"^Unhandled Exception:\s(?:\w+\.)*(\w+)(?:: (.*))?", text)
    return (error[1], error[2] or "", _line(_first(rf"{source}:(\d+)", text[error.end() :]))) if error else None


def _go(text: str, source: str) -> _Error:
    error = _first(r"^(panic|fatal error): (.*)", text)
    return (error[1], error[2], _line(_first(rf"{source}:(\d+)", text[error.end() :]))) if error else None


def _rust(text: str, source: str) -> _Error:
    # The message came before the place until 1.73.
    if error := _first(r"panicked at (?:'((?s:.*?))', )?(\S+):(\d+):\d+(?::\n(.*))?", text):
        message = " ".join((error[1] or error[4] or "").split())
        return "panic", message, int(error[3][:9]) if re.fullmatch(source, error[2]) else 0
    if _first(r"has overflowed its stack", text):
        return "stack overflow", "", 0
    return ("out of memory", "", 0) if _first(r"^memory allocation of", text) else None


def _ruby(text: str, source: str) -> _Error:
    if error := _first(r"^\S+:\d+:in .*?': (.*) \(([\w:]+)\)$", text):
        return error[2], error[1], _line(_first(rf"{source}:(\d+)", text[error.start() :]))
    error = _first(rf"{source}:(\d+): (syntax error.*)", text)
    return ("SyntaxError", error[2], _line(error)) if error else None


def _php(text: str, source: str) -> _Error:
    error = _last(
        r"(?:Uncaught ([\w\\]+)|(Fatal error|Parse error)(?!: +Uncaught)): +(.*) in \S+(?::| on line )\d", text
    )
    place = error and _first(rf"{source}(?::|\(| on line )(\d+)", text[error.start() :])
    return (error[1] or error[2], error[3], _line(place)) if error else None


def _perl(text: str, source: str) -> _Error:
    error = _last(rf"^(.*) at {source} line (\d{{1,9}})", text)
    return ("died", error[1], int(error[2])) if error else None


def _bash(text: str, source: str) -> _Error:
    error = _first(rf"^{source}: line (\d+): (.*)", text)
    return ("error", error[2], _line(error)) if error else None


def _pascal(text: str, source: str) -> _Error:
    line = _line(_first(rf"line (\d+) of {source}", text))
    if error := _first(r"Runtime error (\d+) at", text):
        return f"runtime error {error[1]}", _PASCAL_ERRORS.get(error[1], ""), line
    error = _first(r"An unhandled exception occurred at.*\n(\w+): (.*)", text)
    return (error[1], error[2], line) if error else None


_READERS: dict[Language, Callable[[str, str], _Error]] = {
    "python": _python,
    "javascript": _node,
    "typescript": _node,
    "java": _java,
    "csharp": _csharp,
    "go": _go,
    "rust": _rust,
    "ruby": _ruby,
    "php": _php,
    "perl": _perl,
    "bash": _bash,
    "pascal": _pascal,
}
