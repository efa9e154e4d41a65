"""The functions through which a changed one may be reached, told by their names, across files."""

from collections.abc import Iterator
from contextlib import suppress

from counterexample.errors import InvalidInput
from counterexample.inputs.source_paths import is_test, language_of
from counterexample_orchestrator.jobs.review.changes.outlines import Caller, Definition, Version

_MOST_CALLERS, _MOST_FILES, _DEEPEST = 60, 12, 5


def callers_of(function: Definition, version: Version) -> list[Caller]:
    """Returns the function, and then the functions and values that may lead to it, the nearest first."""
    found = {(function.path, function.name): Caller(function, 0)}
    for callee, distance in (pending := list(found.values())):
        # A public function's own callers matter less, since users can call it themselves.
        if distance < (_DEEPEST if version.is_private(callee) or not callee.is_function else 2):
            for user in _users(callee, version):
                if (user.path, user.name) not in found and len(found) < _MOST_CALLERS:
                    found[user.path, user.name] = Caller(user, distance + 1)
                    pending.append(found[user.path, user.name])
    return pending


def called_as(definition: Definition) -> str:
    """A constructor, like an operator, is known to its callers by its class."""
    name = definition.own_name
    is_special = name == "constructor" or (name.startswith("__") and name.endswith("__"))
    return definition.owner.rpartition(".")[2] if is_special and definition.owner else name


def _users(callee: Definition, version: Version) -> Iterator[Definition]:
    word = version.word_for(callee).encode()
    others = (
        path
        for path, content in version.files.items()
        if word in content and path != callee.path and path.endswith(".py") == callee.path.endswith(".py")
        if language_of(path) and not is_test(path)
    )
    for path in [callee.path, *list(others)[:_MOST_FILES]]:
        with suppress(InvalidInput):
            names = {called_as(callee)} | (set() if path == callee.path else version.aliases(callee, path))
            definitions = version.outline(path).definitions
            is_shadowed = path != callee.path and (own := definitions.get(called_as(callee))) and own.is_function
            for user in () if is_shadowed else definitions.values():
                if any(name in user.text for name in names) and not names.isdisjoint(user.mentions):
                    yield user
