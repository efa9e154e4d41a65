"""Which of a project's Python tests may reach a change."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from math import log
from typing import NamedTuple

from counterexample.errors import InvalidInput
from counterexample.inputs.source_paths import is_test
from counterexample_orchestrator.jobs.review.changes.callers import called_as
from counterexample_orchestrator.jobs.review.changes.outlines import Caller, Definition, text_of, words_in
from counterexample_orchestrator.jobs.review.python.definitions import Function

_MOST_FILES, _MOST_TESTS, _MOST_FURTHER_TESTS = 6, 60, 150
_MOST_FILES_READ = 40
# `isDotted`, `is_dotted` and "DOTTED" all hold the word "dotted".
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")

Parser = Callable[[str], ast.Module]


class Test(NamedTuple):
    path: str
    name: str
    source: str
    # This is the number of calls from it to the change, where its names tell that.
    distance: float = 0


def among(files: Mapping[str, bytes]) -> list[str]:
    return [path for path in files if path.endswith(".py") and is_test(path)]


def reaching(
    files: Mapping[str, bytes], changed: Sequence[Definition], callers: Sequence[Caller], parse: Parser
) -> dict[str, list[str]]:
    """Returns the test functions and classes of each file that name a caller, or a fixture or a helper that does."""
    distances: dict[str, float] = {}
    for definition, distance in sorted(callers, key=lambda caller: -caller.distance):
        distances |= {definition.owner.rpartition(".")[2]: distance + 0.5, called_as(definition): distance}
    modules = {word for caller in callers for word in caller.definition.path.removesuffix(".py").split("/")}
    found = []
    # Shared fixtures are read first.
    for path in sorted(among(files), key=lambda path: not path.endswith("conftest.py")):
        words = words_in(source := text_of(files, path))
        with suppress(InvalidInput):
            if not words.isdisjoint(distances) and (
                not words.isdisjoint(modules) or "import" not in words or "pytest" in words
            ):
                own = distances if path.endswith("conftest.py") else dict(distances)
                is_namesake = any(module in path.rpartition("/")[2] for module in modules)
                near = _near(path, parse(path), source, own)
                found += [test._replace(distance=test.distance - is_namesake / 4) for test in near]
    return _by_file(sorted(_likest_first(found, changed), key=lambda test: test.distance)[:_MOST_TESTS])


def further(
    files: Mapping[str, bytes], changed: Sequence[Definition], already_run: Mapping[str, list[str]], parse: Parser
) -> dict[str, list[str]]:
    """Returns the package's other tests, since a table or a base class may lead to a function unnamed."""
    modules = {word for function in changed for word in function.path.removesuffix(".py").split("/")} - {"src"}
    mentions = {word for function in changed for word in function.mentions}
    ranks = {
        path: (not any(module in path.rpartition("/")[2] for module in modules), -len(own & mentions))
        for path in among(files)
        if not (own := words_in(text_of(files, path))).isdisjoint(modules)
        and "test" in path.rpartition("/")[2].replace("conftest", "")
    }
    found = []
    for path in sorted(ranks, key=ranks.__getitem__)[:_MOST_FILES_READ]:
        with suppress(InvalidInput):
            found += [
                Test(path, name, source)
                for node, source in _statements(parse(path), text_of(files, path))
                if (name := _test_name(node)) and name not in already_run.get(path, ())
            ]
    return _by_file(_likest_first(found, changed)[:_MOST_FURTHER_TESTS])


def _likest_first(tests: Sequence[Test], changed: Sequence[Definition]) -> list[Test]:
    """A test that shares rare words with the changed code is likelier to be about the same thing."""
    wanted = {word for function in changed for word in _plain_words(function.text)}
    shared = {test: _plain_words(test.source) & wanted for test in tests}
    counts = Counter(word for words in shared.values() for word in words)
    return sorted(tests, key=lambda test: sum(log(counts[word] / len(tests)) for word in sorted(shared[test])))


def _plain_words(text: str) -> set[str]:
    return set(map(str.lower, _PLAIN_WORD.findall(text)))


def _by_file(tests: Sequence[Test]) -> dict[str, list[str]]:
    chosen: dict[str, list[str]] = {}
    for test in tests:
        if test.path in chosen or len(chosen) < _MOST_FILES:
            chosen.setdefault(test.path, []).append(test.name)
    return chosen


def _statements(tree: ast.Module, source: str) -> Iterator[tuple[ast.stmt, str]]:
    lines = source.split("\n")
    for node in tree.body:
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        yield node, "\n".join(lines[first - 1 : node.end_lineno])


def _test_name(node: ast.stmt) -> str:
    members = node.body if isinstance(node, ast.ClassDef) else ()
    holds_a_test = any(getattr(part, "name", "").lower().startswith("test") for part in (node, *members))
    return node.name if holds_a_test and isinstance(node, Function | ast.ClassDef) else ""


def _near(path: str, tree: ast.Module, source: str, distances: dict[str, float]) -> Iterator[Test]:
    """Adds the file's fixtures, helpers and tables to `distances`, and yields its tests."""
    for node, text in _statements(tree, source):
        if not (named := words_in(text) & distances.keys()):
            continue
        distance = min(distances[name] for name in named)
        if name := _test_name(node):
            yield Test(path, name, text, distance)
        if isinstance(node, Function | ast.ClassDef):
            distances.setdefault(node.name, distance + 0.25)
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            distances.setdefault(node.targets[0].id, distance + 0.25)
