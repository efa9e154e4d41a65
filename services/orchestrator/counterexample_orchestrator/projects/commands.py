"""A rule that is a shell command. If it leaves a JUnit report, as pytest is made to, each test is a rule too."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing
from typing import Literal

from pydantic import BaseModel, ValidationError

from counterexample.errors import InvalidInput
from counterexample.v1 import sandbox_pb2 as pb
from counterexample_orchestrator.attack.arena import Arena
from counterexample_orchestrator.execution import outcomes, programs
from counterexample_orchestrator.projects.config import RuleConfig
from counterexample_orchestrator.repair.rules import FAILED, PASSED, UNDECIDED, Result
from counterexample_orchestrator.repair.workspace import Files, Workspace

_HARNESS = "command_harness.py"
_MEMORY_MIB = 1024
_NOT_FOUND = 127
_REPORT_FLAG = re.compile(r"--junit-?xml[= ]['\"]?([^\s'\"]+)")
# Source that a command rewrites is tampering. Data that it rewrites may be its own output.
_SOURCE = re.compile(r".*\.(?:py|[cm]?js|ts|c|h|cc|cpp|hpp|java|go|rs|rb|sh|toml|ini|cfg)|(?:.*/)?Makefile")
# A jail with no uid of its own has no chmod. The linker keeps an empty file that it finds, and so its mode.
_LINKER_FOLDER = f"{programs.OWN_FOLDER}/linker"
_LINKER = b"""#!/bin/sh
for word; do [ "$last" = -o ] && made=$word; last=$word; done
[ "${made:=a.out}" = /dev/null ] || { rm -f -- "$made"; cp -- "$0" "$made" && : >"$made"; }
exec ld "$@"
"""


class _Report(BaseModel):
    exit_code: int | None
    output: str
    tests: list[tuple[str, Literal["passed", "failure", "error", "skipped"], str]]
    changed: list[str]


class CommandRule:
    may_flake = True

    def __init__(
        self, config: RuleConfig, workspace: Workspace, libraries: Files, arena: Arena, uses_compilers: bool = False
    ) -> None:
        self.command = config.command
        self._uses_compilers = uses_compilers
        self._config = config
        self._workspace = workspace
        self._libraries = libraries
        self._arena = arena
        # The tests of the files as they came. One that is later skipped or missing has not been made to pass.
        self._expected: set[str] = set()
        # And the modules of tests that could not be imported then, which are reported as tests.
        self._broken_modules: set[str] = set()

    def check(self, files: Files, seed: int, final: bool) -> list[Result]:
        return self.check_once(files, None, ())

    def check_once(self, files: Files, most_seconds: float | None, withheld: Collection[str]) -> list[Result]:
        timeout = min(self._config.timeout, most_seconds or self._config.timeout)
        config, is_original = self._config.model_copy(update={"timeout": timeout}), files == self._workspace.files
        if self._arena.budget.is_past_wall:
            return [Result(config.id, UNDECIDED, evidence="the run's time is up; raise --max-wall-seconds")]
        on_disk = self._workspace.as_on_disk(files)
        report = self._run(config, {path: each for path, each in on_disk.items() if path not in withheld})
        if isinstance(report, str):
            return [self._failed(config.id, report)]
        if is_original:
            self._refuse_missing_program(report)
        tests = list(self._tests(report, is_original))
        if report.changed:
            return [self._failed(config.id, f"it changed a protected file: {', '.join(report.changed)}")]
        if report.exit_code == 0 and config.junit and not report.tests:
            return [*tests, self._failed(config.id, f"it left no test in the report {config.junit}\n{report.output}")]
        if report.exit_code == 0:
            return [*tests, Result(config.id, PASSED, is_summary=bool(tests))]
        ending = (
            f"still running after {config.timeout:g} s" if report.exit_code is None else f"exit code {report.exit_code}"
        )
        return [*tests, self._failed(config.id, f"{ending}\n{report.output}")._replace(is_summary=bool(tests))]

    def _tests(self, report: _Report, is_original: bool) -> Iterator[Result]:
        counts, ran = Counter[str](), set()
        for name, outcome, detail in report.tests:
            counts[name] += 1
            label = f"{self._config.id}::{name}" + (f" ({counts[name]})" if counts[name] > 1 else "")
            label = label.encode(errors="replace").decode()
            if outcome != "skipped":
                ran.add(label)
                yield Result(label, PASSED) if outcome == "passed" else self._failed(label, detail)
            elif not is_original and label not in self._expected and self._is_skipped_by_editable_code(detail):
                yield self._failed(label, f"the code under test skipped it\n{detail}")
            if is_original and outcome != "skipped":
                (self._broken_modules if detail.startswith("collection failure") else self._expected).add(label)
        mended = {each for each in self._broken_modules - ran if any(test.startswith(f"{each}.") for test in ran)}
        yield from (Result(label, PASSED) for label in sorted(mended))
        for label in sorted((self._expected | self._broken_modules) - mended - ran):
            yield self._failed(label, f"it was skipped, or did not run\n{report.output[-1500:]}")

    def _is_skipped_by_editable_code(self, detail: str) -> bool:
        places = re.findall(r"^([^\s:]{1,900}):\d+: ", detail, re.MULTILINE)
        return any(not self._workspace.refusal(path) for path in places)

    def _failed(self, name: str, evidence: str) -> Result:
        return Result(name, FAILED, self._config.command, evidence.strip(), self._config.hint)

    def _refuse_missing_program(self, report: _Report) -> None:
        """No patch can mend that, so no model is paid to try."""
        missing = re.search(r"No module named '?(\w+)", report.output)
        is_missing_module = missing and re.search(rf"-m +{missing[1]}\b", self._config.command)
        if report.exit_code == _NOT_FOUND or (is_missing_module and report.exit_code):
            said = " ".join(report.output.split())[-300:]
            raise InvalidInput(
                f"the rule {self._config.id} cannot run in the sandbox: {said}. It has the system's programs, and the "
                "Python packages of the project's .venv or the active one"
            )

    def _run(self, config: RuleConfig, files: Files) -> _Report | str:
        """Or what stopped it."""
        arena, harness = self._arena, f"{programs.OWN_FOLDER}/{_HARNESS}"
        named = _REPORT_FLAG.search(config.command)
        job = {
            "command": config.command,
            "timeout": config.timeout,
            "report": config.junit or (named[1] if named else f"{programs.OWN_FOLDER}/report.xml"),
            "libraries": programs.LIBRARIES,
            "search_path": programs.SEARCH_PATH,
            "protected": [path for path in files if self._workspace.refusal(path) and _SOURCE.fullmatch(path)],
        }
        memory, seconds = (config.memory_limit or _MEMORY_MIB) << 20, config.timeout + 30
        copy = {**files, **self._libraries, harness: programs.harness_source(_HARNESS)}
        if self._uses_compilers:
            copy[f"{_LINKER_FOLDER}/ld"] = _LINKER
            job["command"] = f'export COMPILER_PATH="$PWD/{_LINKER_FOLDER}"; {config.command}'
        limits = pb.Limits(
            cpu_seconds=86_400,
            wall_seconds=2 * seconds,
            memory_bytes=memory,
            stack_bytes=8 << 20,
            processes=256,
            file_bytes=256 << 20,
            disk_bytes=1 << 30,
            output_bytes=32 << 20,
        )
        program = pb.Program(
            toolchain="python",
            arguments=[harness],
            limits=limits,
            accept_limits_only=arena.trust_code,
            uses_compilers=self._uses_compilers,
        )
        program.files.extend(pb.File(name=name, content=content) for name, content in copy.items())
        replies: list[bytes] = []
        with closing(arena.backend.converse(program)) as conversation:
            for request in (b"load", json.dumps(job).encode()):
                conversation.send(pb.Exchange(requests=[request], cpu_seconds=seconds, idle_seconds=seconds))
            while len(replies) < 2:
                arena.run.check()
                response = conversation.receive()
                replies += response.replies
                if response.HasField("ending") and len(replies) < 2:
                    return str(outcomes.from_ending(response.ending, response.stderr, seconds, memory))
        try:
            return _Report.model_validate(json.loads(replies[1]))
        except (ValidationError, ValueError):
            return "it wrote to the channel that carries its result"
