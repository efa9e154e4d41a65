"""What the readers of packages share: programs with their headers, tests within a request's size, and the reference."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from counterexample.errors import InvalidInput
from counterexample.inputs.includes import placeholder
from counterexample.integrations.problems.files import MAX_READ_BYTES, Files, content_of, may_be_included, size_of
from counterexample.integrations.problems.parts import Problem
from counterexample.limits import MAX_HEADERS, MAX_TESTS
from counterexample.report.words import counted
from counterexample.text_files import as_utf8, to_text
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.orchestrator_pb2 import Attack
from counterexample.v1.problem_pb2 import Test
from counterexample.v1.sandbox_pb2 import File

SEED = "{seed}"
MAX_TEST_BYTES = 40 << 20
# Samples are read as values, to learn the input's format from. A longer one is run as a test.
LONGEST_SAMPLE, MOST_SAMPLES = 20_000, 50
C_ENDINGS = (".c", ".cc", ".cpp", ".cxx", ".c++")

_LIMIT_FACTOR, _LONGEST_OFF_THE_TESTS, _LONGEST_LIMIT = 5, 10, 60
_INCLUDE = re.compile(rb'^([ \t]*#[ \t]*include[ \t]*)["<]([^">\n\0]{1,300})[">]', re.MULTILINE)
# The quickest languages come first, since the reference answers every input.
_REFERENCE_ENDINGS = (".cpp", ".cc", ".cxx", ".c++", ".c", ".rs", ".go", ".java", ".kt", ".cs", ".py", ".js", ".rb")


class Programs:
    """Reads a package's programs, and gathers the headers that they include into the attack."""

    def __init__(self, files: Files, attack: Attack, searched: Sequence[str] = ()) -> None:
        self._files = files
        self._attack = attack
        self._searched = searched
        self._gathered: set[str] = set()

    def read(self, path: str) -> File:
        content = content_of(self._files, path)
        return File(name=path, content=self._linked(path, content) if path.lower().endswith(C_ENDINGS) else content)

    def _linked(self, path: str, content: bytes) -> bytes:
        """Each #include is given its header's whole path, since two programs may each have their own `common.h`."""

        def link(include: re.Match[bytes]) -> bytes:
            folders = (posixpath.dirname(path), *self._searched)
            paths = (
                posixpath.normpath(posixpath.join(folder, include[2].decode(errors="replace"))) for folder in folders
            )
            if not (header := next((candidate for candidate in paths if candidate in self._files), None)):
                return include[0]
            if header not in self._gathered:
                self._gathered.add(header)
                if len(self._gathered) > MAX_HEADERS:
                    raise InvalidInput(f"the package's programs include more than {MAX_HEADERS} headers")
                linked = placeholder("have git track it, as with `git add -f`")
                if may_be_included(self._files, header):
                    linked = self._linked(header, content_of(self._files, header))
                self._attack.headers.add(name=f"package/{header}", content=linked if linked.strip() else b"//\n")
            return include[1] + f'"package/{header}"'.encode()

        # A comment in a legacy encoding means nothing to the compiler, and must not have the package refused.
        return _INCLUDE.sub(link, as_utf8(content).decode(errors="replace").encode())


def add_tests(problem: Problem, files: Files, listed: Iterable[tuple[Test, str | None, str | None]]) -> None:
    """Takes each test with the paths of its input and its answer. The smallest that fit in a request are sent."""
    attack, tests = problem.attack, list(listed)
    sizes = [[size_of(files, path) for path in paths if path] for _, *paths in tests]
    chosen, room = set(), MAX_TEST_BYTES
    for at in sorted(range(len(tests)), key=lambda at: sum(sizes[at]))[:MAX_TESTS]:
        if sum(sizes[at]) <= room and max(sizes[at], default=0) <= MAX_READ_BYTES:
            chosen.add(at)
            room -= sum(sizes[at])
    samples, before = 0, len(attack.tests)
    for at, (test, given, answer) in enumerate(tests):
        if at not in chosen:
            continue
        test.MergeFrom(Test(input=files[given] if given else b"", answer=files[answer] if answer else None))
        is_text = to_text(test.input) is not None and to_text(test.answer) is not None
        if is_text or test.is_sample:  # A sample that is not text is refused, with the cause.
            test.is_sample &= max(sizes[at], default=0) <= LONGEST_SAMPLE and samples < MOST_SAMPLES
            samples += test.is_sample
            attack.tests.append(test)
    if left_out := len(tests) - (len(attack.tests) - before):
        attack.package.tests_left_out += left_out
        problem.notes.append(
            f"{counted(left_out, 'test')} will not be run. At most {MAX_TESTS:,} are sent, "
            f"of {MAX_READ_BYTES >> 20} MiB each and {MAX_TEST_BYTES >> 20} MiB in all, and only those that are text."
        )


def choose_reference(problem: Problem) -> None:
    """An interactor judges by itself, so beside one the accepted solution only shows which inputs can be solved."""
    accepted = [
        solution.file
        for ending in _REFERENCE_ENDINGS
        for solution in problem.solutions
        if solution.expectation == "accepted" and not solution.obstacle and solution.file.name.lower().endswith(ending)
    ]
    attack = problem.attack
    if accepted and not attack.HasField("reference"):
        (attack.package.accepted if attack.HasField("interactor") else attack.reference).CopyFrom(accepted[0])


def longer_limit(report: pb.Report) -> float | None:
    """Returns the limit to try next for an accepted solution, in a package that states none.

    Such a package's limit is five times what its slowest accepted solution takes on a test. So a test that is too
    slow shows only that our guess was low, and another input must outlast five times the guess.
    """
    seconds = _LIMIT_FACTOR * report.spec.time_limit_seconds
    if report.tests.failed:
        return seconds if report.tests.kind == pb.FAILURE_KIND_TIMEOUT and seconds <= _LONGEST_LIMIT else None
    return seconds if report.finding.kind == pb.FAILURE_KIND_TIMEOUT and seconds <= _LONGEST_OFF_THE_TESTS else None


def table(value: object, name: str) -> dict[str, object]:
    """A part of a package's settings that is absent is empty."""
    if value is not None and not isinstance(value, dict):
        raise InvalidInput(f"{name} must be a mapping of keys to values")
    return value or {}


def path_from(source: str, name: str) -> str:
    """Returns the path of a package's file as the user would type it, where the package is a folder."""
    return posixpath.join(source, name) if Path(source).is_dir() else name
