"""Which of a project's Python tests may reach a change."""

import ast
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TypeGuard

from counterexample.errors import InvalidInput
from counterexample.inputs.source_paths import is_test
from counterexample_orchestrator.jobs.review.callers import called_as
from counterexample_orchestrator.jobs.review.outlines import Caller, Definition, text_of, words_in
from counterexample_orchestrator.jobs.review.python.definitions import Function

_MOST_FILES, _MOST_TESTS = 6, 60


def among(files: Mapping[str, bytes]) -> list[str]:
    return [path for path in files if path.endswith(".py") and is_test(path)]


def reaching(
    files: Mapping[str, bytes], callers: Sequence[Caller], parse: Callable[[str], ast.Module]
) -> dict[str, list[str]]:
    """Returns the test functions and classes of each file that name a caller, or a fixture or a helper that does."""
    distances: dict[str, float] = {}
    for definition, distance in sorted(callers, key=lambda caller: -caller.distance):
        distances |= {definition.owner.rpartition(".")[2]: distance + 0.5, called_as(definition): distance}
    modules = {word for caller in callers for word in caller.definition.path.removesuffix(".py").split("/")}
    ranked = []
    # Shared fixtures are read first.
    for path in sorted(among(files), key=lambda path: not path.endswith("conftest.py")):
        words = words_in(source := text_of(files, path))
        with suppress(InvalidInput):
            if not words.isdisjoint(distances) and (
                not words.isdisjoint(modules) or "import" not in words or "pytest" in words
            ):
                own = distances if path.endswith("conftest.py") else dict(distances)
                is_namesake = any(module in path.rpartition("/")[2] for module in modules)
                ranked += [(rank - is_namesake / 4, path, name) for rank, name in _ranked(parse(path), source, own)]
    chosen: dict[str, list[str]] = {}
    for _, path, name in sorted(ranked, key=lambda entry: entry[0])[:_MOST_TESTS]:
        if path in chosen or len(chosen) < _MOST_FILES:
            chosen.setdefault(path, []).append(name)
    return chosen


def of_the_package(files: Mapping[str, bytes], changed: Sequence[Definition]) -> dict[str, list[str]]:
    """Returns whole files of tests, since a table or a base class may lead to a function unnamed."""
    modules = {word for function in changed for word in function.path.removesuffix(".py").split("/")} - {"src"}
    words = {word for function in changed for word in function.mentions}
    ranks = {
        path: (not any(module in path.rpartition("/")[2] for module in modules), -len(own & words))
        for path in among(files)
        if not (own := words_in(text_of(files, path))).isdisjoint(modules)
        and "test" in path.rpartition("/")[2].replace("conftest", "")
    }
    return {path: ["*"] for path in sorted(ranks, key=ranks.__getitem__)[:_MOST_FILES]}


def _is_test(node: ast.stmt) -> TypeGuard[Function | ast.ClassDef]:
    members = node.body if isinstance(node, ast.ClassDef) else ()
    return any(getattr(part, "name", "").lower().startswith("test") for part in (node, *members))


def _ranked(tree: ast.Module, source: str, distances: dict[str, float]) -> list[tuple[float, str]]:
    """Adds the file's fixtures, helpers and tables to `distances`, and returns its tests."""
    lines, found = source.split("\n"), []
    for node in tree.body:
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        named = words_in("\n".join(lines[first - 1 : node.end_lineno])) & distances.keys()
        if named and isinstance(node, Function | ast.ClassDef):
            distance = min(distances[name] for name in named)
            if _is_test(node):
                found.append((distance, node.name))
            distances.setdefault(node.name, distance + 0.25)
        elif named and isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            distances.setdefault(node.targets[0].id, min(distances[name] for name in named) + 0.25)
    return found
