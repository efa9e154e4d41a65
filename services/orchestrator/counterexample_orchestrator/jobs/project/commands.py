"""A rule that is a shell command. Each test of pytest, unittest, node:test or a JUnit report is a rule too."""

import json
import re
from collections.abc import Collection
from contextlib import closing

from pydantic import ValidationError

from counterexample.errors import InvalidInput
from counterexample.remedies import Remedy
from counterexample.v1 import sandbox_pb2 as pb
from counterexample_orchestrator.execution import outcomes, programs
from counterexample_orchestrator.jobs.context import JobContext
from counterexample_orchestrator.jobs.project import early_exits
from counterexample_orchestrator.jobs.project.config import RuleConfig
from counterexample_orchestrator.jobs.project.reported_tests import CommandReport, KnownTests, Split
from counterexample_orchestrator.languages import scripts
from counterexample_orchestrator.repair.rules import FAILED, PASSED, UNDECIDED, Result
from counterexample_orchestrator.repair.workspace import Files, Workspace
from counterexample_orchestrator.runs.evidence import Count, Work, conclude

_HARNESS = "command_harness.py"
# Python loads the first by its name alone, so they have a folder of their own.
_RECORDERS = {"command_recorder.py": "recorders/sitecustomize.py", "command_recorder.cjs": "recorders/node.cjs"}
_REFUSAL = re.compile(r"Operation not permitted|Function not implemented|\b(?:EPERM|ENOSYS)\b")
_MAY_BE_THE_JAIL = '"{}" is what the jail answers to a call that it refuses, such as opening a socket.'
_MEMORY_MIB = 1024
_NOT_FOUND = 127
_REPORT_FLAG = re.compile(r"--junit-?xml[= ]['\"]?([^\s'\"]+)")
# Source that a command rewrites is tampering. Data that it rewrites may be its own output.
_SOURCE = re.compile(r".*\.(?:py|[cm]?js|ts|c|h|cc|cpp|hpp|java|go|rs|rb|sh|toml|ini|cfg)|(?:.*/)?Makefile")
# Some jails have no chmod. The linker keeps an empty file that it finds, and so its mode.
_LINKER_FOLDER = f"{scripts.OWN_FOLDER}/linker"
_LINKER = b"""#!/bin/sh
for word; do [ "$last" = -o ] && made=$word; last=$word; done
[ "${made:=a.out}" = /dev/null ] || { rm -f -- "$made"; cp -- "$0" "$made" && : >"$made"; }
exec ld "$@"
"""


class CommandRule:
    may_flake = True

    def __init__(
        self, config: RuleConfig, workspace: Workspace, libraries: Files, job: JobContext, uses_compilers: bool = False
    ) -> None:
        self.command = config.command
        self._uses_compilers = uses_compilers
        self._config = config
        self._workspace = workspace
        self._libraries = libraries
        self._job = job
        self._known = KnownTests(config.id, lambda path: not workspace.refusal(path))
        # The files as they came failed the command in a way that no test's result accounts for.
        self._failed_outside_tests = False

    def check(self, files: Files, seed: int, final: bool) -> list[Result]:
        return self.check_once(files, None, ())

    def check_once(self, files: Files, most_seconds: float | None, withheld: Collection[str]) -> list[Result]:
        timeout = min(self._config.timeout, most_seconds or self._config.timeout)
        config, is_original = self._config.model_copy(update={"timeout": timeout}), files == self._workspace.files
        if self._job.budget.is_past_wall:
            return [Result(config.id, UNDECIDED, evidence=f"the run's time is up; {Remedy.MORE_WALL_SECONDS}")]
        on_disk = self._workspace.as_on_disk(files)
        report = self._run(config, {path: content for path, content in on_disk.items() if path not in withheld})
        if isinstance(report, str):
            return [self._failed(config.id, report)]
        if is_original:
            self._refuse_missing_program(report)
        if report.changed:
            return [self._failed(config.id, f"it changed a protected file: {', '.join(report.changed)}")]
        split = self._known.split(report, is_original)
        tests = [test if test.status == PASSED else self._explained(test) for test in split.results]
        if is_original and report.exit_code != 0:
            self._failed_outside_tests |= all(test.status == PASSED for test in tests)
        if report.exit_code != 0:
            whole = self._of_failed_command(config, report, tests)
        elif report.was_cut_short:
            whole = self._failed(config.id, f"it was ended with exit code 0 before its last test\n{report.output}")
        elif config.junit and not report.tests:
            whole = self._failed(config.id, f"it left no test in the report {config.junit}\n{report.output}")
        elif reason := conclude(self._work(files, report, split)).reason:
            has_failed = any(test.status == FAILED for test in tests)
            return [*tests, self._explained(Result(config.id, UNDECIDED, evidence=reason, is_summary=has_failed))]
        else:
            whole = Result(config.id, PASSED)
        return [*tests, whole._replace(is_summary=bool(tests))]

    def _of_failed_command(self, config: RuleConfig, report: CommandReport, tests: list[Result]) -> Result:
        ending = (
            f"still running after {config.timeout:g} s" if report.exit_code is None else f"exit code {report.exit_code}"
        )
        whole = self._failed(config.id, f"{ending}\n{report.output}")
        if {test.status for test in tests} - {PASSED} == {UNDECIDED} and report.exit_code is not None:
            return whole._replace(status=UNDECIDED)
        # Other runners give only text, which is enough for a remark and not for a verdict.
        if not any(test.refused_call for test in report.tests) and (said := _REFUSAL.search(report.output)):
            return whole._replace(evidence=f"{whole.evidence}\n{_MAY_BE_THE_JAIL.format(said[0])}")
        return whole

    def _work(self, files: Files, report: CommandReport, split: Split) -> Work:
        """Returns the work of a command that ended with exit code 0. One that reports no tests is a single check."""
        passed = [test for test in report.tests if test.outcome == "passed"]
        is_split = report.has_runner or bool(report.tests)
        counts = [Count(unit="test", done=len(passed) if is_split else 1, due=1)]
        is_unseen = not is_split or self._failed_outside_tests or any(test.scope == "group" for test in passed)
        if not (is_unseen or split.newly_skipped):
            return Work(counts=counts)
        if not (line := early_exits.first_added(self._workspace.files, files, self.command)):
            return Work(counts=counts)
        doubt = f"the patch adds an exit or a skip ({line}), and no report shows that every check still ran"
        return Work(counts=counts, omissions=[doubt], skipped_tests=split.newly_skipped)

    def _explained(self, result: Result) -> Result:
        return result._replace(sample=self.command, evidence=result.evidence.strip(), hint=self._config.hint)

    def _failed(self, name: str, evidence: str) -> Result:
        return self._explained(Result(name, FAILED, evidence=evidence))

    def _refuse_missing_program(self, report: CommandReport) -> None:
        """No patch can mend that, so no model is paid to try."""
        missing = re.search(r"No module named '?(\w+)", report.output)
        is_missing_module = missing and re.search(rf"-m +{missing[1]}\b", self._config.command)
        if report.exit_code == _NOT_FOUND or (is_missing_module and report.exit_code):
            said = " ".join(report.output.split())[-300:]
            raise InvalidInput(
                f"the rule {self._config.id} cannot run in the sandbox: {said}. It has the system's programs, and "
                f"{Remedy.INSTALL_THE_PACKAGE}"
            )

    def _run(self, config: RuleConfig, files: Files) -> CommandReport | str:
        """Returns the command's report, or what stopped the command."""
        job, harness = self._job, f"{scripts.OWN_FOLDER}/{_HARNESS}"
        named = _REPORT_FLAG.search(config.command)
        task = {
            "command": config.command,
            "timeout": config.timeout,
            "report": config.junit or (named[1] if named else ""),
            "libraries": scripts.LIBRARIES,
            "search_path": scripts.SEARCH_PATH,
            "protected": [path for path in files if self._workspace.refusal(path) and _SOURCE.fullmatch(path)],
        }
        memory, seconds = (config.memory_limit or _MEMORY_MIB) << 20, config.timeout + 30
        own = {path.rpartition("/")[2]: source for path, source in programs.harnesses(__file__).items()}
        copy = {**files, **self._libraries}
        copy |= {f"{scripts.OWN_FOLDER}/{_RECORDERS.get(name, name)}": source for name, source in own.items()}
        if self._uses_compilers:
            copy[f"{_LINKER_FOLDER}/ld"] = _LINKER
            task["command"] = f'export COMPILER_PATH="$PWD/{_LINKER_FOLDER}"; {config.command}'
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
            accept_limits_only=job.trust_code,
            uses_compilers=self._uses_compilers,
        )
        program.files.extend(pb.File(name=name, content=content) for name, content in copy.items())
        replies: list[bytes] = []
        with closing(job.backend.converse(program)) as conversation:
            for request in (b"load", json.dumps(task).encode()):
                conversation.send(pb.Exchange(requests=[request], cpu_seconds=seconds, idle_seconds=seconds))
            while len(replies) < 2:
                job.run.check()
                response = conversation.receive()
                replies += response.replies
                if response.HasField("ending") and len(replies) < 2:
                    return str(outcomes.from_ending(response.ending, response.stderr, seconds, memory))
        try:
            return CommandReport.model_validate(json.loads(replies[1]))
        except (ValidationError, ValueError):
            return "it wrote to the channel that carries its result"
