"""Runs in the jail, in a fork: runs the doctests and tests that may reach a change, for the recorder to watch.

Whether they pass is of no account.
"""

from __future__ import annotations

import doctest
import importlib
import inspect
import os
import resource
import signal
import sys
import unittest
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from typing import Any

from review_effects import TEMPORARY
from review_recorder import Recorder

TEST_SECONDS, MOST_ROWS, MOST_CASES = 0.3, 80, 150


class Overrun(BaseException):
    pass


def overrun(*_: object) -> None:
    raise Overrun


class AbsentPackages(Loader):
    """Gives a test a mock for a package that is not there, so that the other tests of its file still run."""

    def __init__(self, tests: set[str]) -> None:
        self.tests = tests

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        frame: Any = sys._getframe(1)
        while frame.f_code.co_filename.startswith("<frozen importlib"):
            frame = frame.f_back
        package = sys.modules.get(name.partition(".")[0])
        is_of_a_mock = package is None or getattr(package, "__loader__", None) is self
        is_for_a_test = frame.f_code.co_filename in self.tests
        return ModuleSpec(name, self, is_package=True) if is_of_a_mock and is_for_a_test else None

    def create_module(self, spec: ModuleSpec) -> Any:
        from unittest.mock import MagicMock

        return MagicMock(__loader__=self, __path__=[], __spec__=spec, __name__=spec.name)

    def exec_module(self, module: Any) -> None:
        pass


def record(request: dict[str, Any], send: Callable[[Any], None]) -> None:
    for descriptor in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    signal.setitimer(signal.ITIMER_PROF, request["seconds"])
    signal.setitimer(signal.ITIMER_REAL, request["wall_seconds"])
    signal.signal(signal.SIGVTALRM, overrun)
    runner = Runner(Recorder(request, send), request["tests"])
    sys.meta_path.append(AbsentPackages(runner.recorder.tests))
    for module, name in request["documented"]:
        with runner.test():
            runner.run_doctest(module, name)
    if request["needs_pytest"]:
        with suppress(ImportError):
            runner.run_pytest()
            if runner.recorder.sent:  # Or else its configuration may need what the jail lacks.
                return
    for path, names in request["tests"].items():
        with suppress(BaseException):
            runner.run_file(path, names)


class Runner:
    def __init__(self, recorder: Recorder, tests: dict[str, list[str]]) -> None:
        """`tests` has the names of the functions and classes to run in each file, the most telling first."""
        self.recorder, self.tests = recorder, tests

    @contextmanager
    def test(self) -> Iterator[None]:
        with suppress(BaseException):
            try:
                signal.setitimer(signal.ITIMER_VIRTUAL, TEST_SECONDS + 2 * (not self.recorder.scanned), TEST_SECONDS)
                self.recorder.begin_test()
                yield
            finally:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
                sys.settrace(None)

    def run_doctest(self, module: str, name: str) -> None:
        owner = importlib.import_module(module)
        names = {**vars(owner), (top := module.partition(".")[0]): sys.modules[top]}
        for part in filter(None, name.split(".")):
            owner = getattr(owner, part)
        for example in doctest.DocTestParser().get_examples(owner.__doc__ or ""):
            with suppress(Exception):
                exec(compile(example.source, "<doctest>", "single"), names)

    def run_file(self, path: str, names: list[str]) -> None:
        """This is for `unittest`, and for plain functions and classes that need no fixtures."""
        sys.path.append(os.path.abspath(os.path.dirname(path)))
        self.recorder.begin_test()
        module = importlib.import_module(path[: -len(".py")].replace("/", "."))
        found: Any
        for found in filter(callable, (getattr(module, name, None) for name in names)):
            if not inspect.isclass(found):
                with self.test():
                    found()
                continue
            with self.test():
                getattr(found, "setUpClass", int)()
            for method in (name for name in dir(found) if name.startswith("test")):
                with self.test():
                    if issubclass(found, unittest.TestCase):
                        found(method).run(unittest.TestResult())
                    else:
                        getattr(found(), method)()

    def run_pytest(self) -> None:
        import pytest

        runner, parametrize = self, pytest.Metafunc.parametrize

        def with_few_rows(metafunc: Any, argnames: Any, argvalues: Any, *given: Any, **named: Any) -> None:
            """Collecting every row of a large table, or of a product of tables, would take all the time."""
            rows, most = list(argvalues), max(2, min(MOST_ROWS, MOST_CASES // max(1, len(metafunc._calls))))
            kept = rows if len(rows) <= most else [rows[at * len(rows) // most] for at in range(most)]
            named.pop("ids", None)
            parametrize(metafunc, argnames, kept, *given[:1], **named)

        class Plugin:
            def pytest_collectstart(self, collector: Any) -> None:
                """A test file may make objects for its tables as it loads."""
                if isinstance(collector, pytest.Module):
                    runner.recorder.begin_test()

            @pytest.hookimpl(tryfirst=True)
            def pytest_pycollect_makeitem(self, collector: Any, name: str) -> list[Any] | None:
                sys.settrace(None)
                is_unwanted = isinstance(collector, pytest.Module) and name not in runner.wanted_in(collector)
                return [] if is_unwanted else None

            def pytest_runtestloop(self, session: Any) -> bool:
                """A function's cases share one allowance of time, so that every function gets its turn."""
                spent: dict[Any, float] = {}
                for item in sorted(session.items, key=runner.rank_of):
                    if spent.setdefault(key := item.nodeid.partition("[")[0], 0) < TEST_SECONDS / 2:
                        started = resource.getrusage(resource.RUSAGE_SELF).ru_utime
                        with runner.test():
                            runner.run_item(item)
                        spent[key] += resource.getrusage(resource.RUSAGE_SELF).ru_utime - started
                return True

        pytest.Metafunc.parametrize = with_few_rows  # type: ignore[method-assign, assignment]
        flags = ["-s", "--assert=plain", "-pno:cacheprovider", "-pno:faulthandler", "-oaddopts=", "-Wignore"]
        pytest.main([*flags, f"--basetemp={TEMPORARY}/pytest", *self.tests], plugins=[Plugin()])

    def wanted_in(self, module: Any) -> list[str]:
        return self.tests.get(os.path.relpath(module.path), [])

    def rank_of(self, item: Any) -> int:
        """The files take turns, since the time may end before the tests do."""
        names, name = self.wanted_in(item), item.nodeid.partition("[")[0].partition("::")[2].partition("::")[0]
        return names.index(name) if name in names else len(names)

    @staticmethod
    def run_item(item: Any) -> None:
        """Calling the hooks alone spares pytest's reports, which take longer than most tests."""
        try:
            item.ihook.pytest_runtest_setup(item=item)
            item.ihook.pytest_runtest_call(item=item)
        finally:
            item.ihook.pytest_runtest_teardown(item=item, nextitem=item.parent)
