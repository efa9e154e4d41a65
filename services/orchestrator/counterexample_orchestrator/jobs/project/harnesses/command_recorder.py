"""Records what unittest and pytest do. Every Python that a command starts imports it, as `sitecustomize`.

Each record is a line of JSON, written at once, so it outlasts a process that ends in the middle of its tests.
command_harness.py reads them.
"""

from __future__ import annotations

import errno
import functools
import importlib.machinery
import importlib.util
import json
import os
import sys
import time
from contextlib import contextmanager

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator

HERE = os.path.dirname(os.path.abspath(__file__))
OWN = os.path.dirname(HERE)
ROOT = os.path.dirname(OWN)
RECORDS = os.path.join(OWN, "records")
# Set while tests run. A runner that a test starts is part of that test, and may be meant to fail.
IN_TESTS = "COUNTEREXAMPLE_IN_TESTS"
# pytest expands this in its report's name, so each session of a command has a report of its own.
REPORT_NAME = "COUNTEREXAMPLE_REPORT"
DETAIL_KEPT, MOST_CAUSES = 20_000, 100
RESULT_METHODS = (
    *("startTest", "stopTest", "addSuccess", "addFailure", "addError", "addSubTest"),
    *("addSkip", "addExpectedFailure", "addUnexpectedSuccess"),
)

# A test may mock these.
_open, _write, _close, _dumps, _environment = os.open, os.write, os.close, json.dumps, os.environ


def record(event: str, **fields: object) -> None:
    descriptor = _open(RECORDS, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    _write(descriptor, _dumps({"event": event, **fields}).encode() + b"\n")
    _close(descriptor)


@contextmanager
def running_tests() -> Iterator[None]:
    _environment[IN_TESTS] = "1"
    try:
        yield
    finally:
        _environment.pop(IN_TESTS, None)


def refused_call(error: BaseException | None) -> str:
    """The error of a call that the jail refused, if one led to this error."""
    pending = [error]
    for _ in range(MOST_CAUSES):
        if not pending or (error := pending.pop()) is None:
            break
        if isinstance(error, OSError) and _is_from_the_jail(error):
            return f"{type(error).__name__}: {error}"[:200]
        pending += filter(None, [error.__cause__ or error.__context__, *getattr(error, "exceptions", ())])
    return ""


def _is_from_the_jail(error: OSError) -> bool:
    import opcode

    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if not last or last.tb_frame.f_code.co_code[last.tb_lasti] == opcode.opmap["RAISE_VARARGS"]:
        return False  # the code or a mock raised it, and not the system
    if error.errno == errno.EACCES and isinstance(error.filename, (str, bytes)):
        return not os.path.abspath(os.fsdecode(error.filename)).startswith(ROOT + os.sep)
    return error.errno in (errno.EPERM, errno.ENOSYS) or type(error).__name__ == "gaierror"


class UnittestRecorder:
    """Listens to one result object. A test is recorded as it stops, when all its subtests are known."""

    def __init__(self, result: Any) -> None:
        self._news: dict[str, dict[str, object]] = {}
        self._running = ""
        for name in RESULT_METHODS:
            self._listen(result, name)

    def _listen(self, result: Any, name: str) -> None:
        original = getattr(result, name, None)

        def heard(test: Any, *details: Any) -> Any:
            self._hear(name, test, details)
            return original and original(test, *details)

        setattr(result, name, heard)

    def _hear(self, method: str, test: Any, details: tuple[Any, ...]) -> None:
        if method == "startTest":
            self._running, self._news = test.id(), {}
        elif method == "stopTest":
            # A test with a skipped subtest has not passed, whatever became of the others.
            worst = next((self._news[kind] for kind in ("failure", "skipped", "passed") if kind in self._news), None)
            record("test", **{**_identity(test), "outcome": "skipped", **(worst or {})})
            self._running = ""
        elif news := _news(method, details):
            if self._running:
                self._news.setdefault(str(news["outcome"]), news)
            else:  # from a class's or a module's set-up, which stands for all its tests
                record("test", **_identity(test), **news)


def _news(method: str, details: tuple[Any, ...]) -> dict[str, object] | None:
    import traceback

    if method == "addSuccess":
        return {"outcome": "passed"}
    if method == "addUnexpectedSuccess":
        return {"outcome": "failure", "detail": "it was expected to fail, and passed"}
    if method == "addExpectedFailure":
        return {"outcome": "skipped", "detail": "it is expected to fail"}
    if method == "addSkip":
        frames = traceback.extract_tb(sys.exc_info()[2])
        place = "".join(f"{frame.filename}:{frame.lineno}: " for frame in frames[-1:])
        return {"outcome": "skipped", "detail": f"{place}{details[0]}"}
    if not details[-1]:  # a subtest passed
        return None
    kind, error, trace = details[-1]
    frames = traceback.StackSummary.from_list(
        [frame for frame in traceback.extract_tb(trace) if f"{os.sep}unittest{os.sep}" not in frame.filename]
    )
    detail = "".join([*frames.format(), *traceback.format_exception_only(kind, error)])
    detail = f"{details[0]}\n{detail}" if method == "addSubTest" else detail
    return {"outcome": "failure", "detail": detail[-DETAIL_KEPT:], "refused_call": refused_call(error)}


def _identity(test: Any) -> dict[str, object]:
    """unittest reports a module that does not load, and a set-up that fails, as tests of its own making."""
    if type(test).__module__ == "unittest.loader":
        return {"name": test._testMethodName, "scope": "group"}
    if type(test).__name__ == "_ErrorHolder":
        return {"name": test.description.partition("(")[2].rstrip(")"), "scope": "group"}
    return {"name": test.id(), "scope": "test"}


def watch_unittest_runner(module: Any) -> None:
    run = module.TextTestRunner.run

    @functools.wraps(run)
    def recorded(runner: Any, suite: Any) -> Any:
        if IN_TESTS in _environment:
            return run(runner, suite)
        make_result = runner._makeResult

        def make_heard_result() -> Any:
            UnittestRecorder(result := make_result())
            return result

        runner._makeResult = make_heard_result
        record("sought_tests")
        record("began")
        try:
            with running_tests():
                result = run(runner, suite)
        finally:
            del runner._makeResult
        if not result.shouldStop:
            record("ended")
        return result

    module.TextTestRunner.run = recorded


def watch_unittest_loading(module: Any) -> None:
    """The code under test is imported before the runner starts, and may end the process there."""
    create_tests = module.TestProgram.createTests

    @functools.wraps(create_tests)
    def recorded(program: Any, *arguments: Any, **options: Any) -> None:
        if IN_TESTS in _environment:
            return create_tests(program, *arguments, **options)  # type: ignore[no-any-return]
        record("began")
        create_tests(program, *arguments, **options)
        return record("ended")

    module.TestProgram.createTests = recorded


class PytestRecorder:
    """The outcomes are in pytest's JUnit report. This adds what the report lacks."""

    def __init__(self) -> None:
        self._finished = 0
        self.is_complete = True

    def pytest_runtest_logfinish(self) -> None:
        self._finished += 1

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        if refused := refused_call(call.excinfo and call.excinfo.value):
            name = ".".join(filter(None, sys.modules["_pytest.junitxml"].mangle_test_address(report.nodeid)))
            record("refusal", name=name, refused_call=refused)

    def pytest_keyboard_interrupt(self) -> None:
        self.is_complete = False

    def pytest_sessionfinish(self, session: Any) -> None:
        if not session.config.option.collectonly:
            record("sought_tests")
            self.is_complete &= self._finished >= session.testscollected


def watch_pytest(module: Any) -> None:
    # Newer versions have both, and their command calls only the first.
    name = "_main" if hasattr(module, "_main") else "main"
    main = getattr(module, name)

    @functools.wraps(main)
    def recorded(args: Any = None, plugins: Any = None, **options: Any) -> Any:
        if IN_TESTS in _environment:
            _environment[REPORT_NAME] = "inner"
            return main(args=args, plugins=plugins, **options)
        recorder, _environment[REPORT_NAME] = PytestRecorder(), f"session-{time.time_ns()}"
        record("began")
        with running_tests():
            code = main(args=args, plugins=[*(plugins or ()), recorder], **options)
        if recorder.is_complete:
            record("ended")
        return code

    setattr(module, name, recorded)


class ImportWatcher:
    """Changes a runner's module as it is imported, so that a process with no tests pays nothing."""

    def __init__(self, watchers: dict[str, Callable[[Any], None]]) -> None:
        self._watchers = watchers

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name in self._watchers else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_watch(module: Any) -> None:
                execute(module)
                self._watchers[name](module)

            spec.loader.exec_module = execute_and_watch  # type: ignore[method-assign]
        return spec


def run_the_projects_own() -> None:
    """This module hides any other of its name."""
    paths = [path for path in sys.path if os.path.abspath(path) != HERE]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", paths)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if __name__ == "sitecustomize":
    _watchers: dict[str, Callable[[Any], None]] = {
        "unittest.runner": watch_unittest_runner,
        "unittest.main": watch_unittest_loading,
        "_pytest.config": watch_pytest,
    }
    sys.meta_path.insert(0, ImportWatcher(_watchers))
    run_the_projects_own()
