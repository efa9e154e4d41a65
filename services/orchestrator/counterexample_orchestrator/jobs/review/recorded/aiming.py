"""What the search from recorded calls takes from a change's code: its clues, and the lines that lead to it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from counterexample.errors import InvalidInput
from counterexample_orchestrator.jobs.review.changes.callers import called_as
from counterexample_orchestrator.jobs.review.changes.changed_functions import ChangedFunction
from counterexample_orchestrator.jobs.review.changes.outlines import Caller, Definition, Statement, Version
from counterexample_orchestrator.jobs.review.comparing.coverage import Span
from counterexample_orchestrator.jobs.review.recorded.clues import (
    Clues,
    changed_lines,
    clues_in,
    code_of,
    differing_words,
)

_MOST_CALLERS_READ, _MOST_GUIDES, _MOST_HELPERS = 10, 40, 30
# A parameter with no name is a pattern, as in `function pad(text, { width })`.
_OPTIONS = re.compile(r"_?(?:\w*opt(?:ion)?s?|\w*config|settings)?", re.IGNORECASE)


def clues_for(subject: ChangedFunction, callers: Sequence[Caller], before: Version, after: Version) -> Clues:
    old, new = _changed(subject, before)
    old_file, new_file = before.outline(old.path if old else new.path), after.outline(new.path)
    used = [
        *after.outline(subject.new.path).used_by(subject.new),
        *(before.outline(subject.old.path).used_by(subject.old) if subject.old else ()),
        *(caller for caller, _ in callers[:_MOST_CALLERS_READ]),
    ]
    named = [
        definition
        for definition in (*old_file.definitions.values(), *new_file.definitions.values())
        if not definition.is_function
        or (definition.name in old_file.definitions) != (definition.name in new_file.definitions)
    ]
    old_code = code_of([old, *_dropped(old, before, after)] if old else ())
    # A helper that one version calls more often than the other has constants that matter, wherever it is defined.
    for word in sorted(differing_words(old_code, code_of([new])))[:_MOST_HELPERS]:
        named += islice(_functions_named(word, new.path, after), 1)
    return clues_in(old_code, code_of([new]), code_of(used), {one.own_name: code_of([one]) for one in named})


def guides(subject: ChangedFunction, own: set[Span], before: Version, after: Version) -> set[Span]:
    """Returns the statements on the way to the changed ones, a changed table's lines, and helpers that were removed."""
    old, new = _changed(subject, before)
    found = {Span(one.path, one.first, one.last, True, True) for one in _dropped(old, before, after) if one.is_function}
    if old and subject.cause:
        places = changed_lines(old.text.split("\n"), new.text.split("\n"))
        for value, listed in zip((old, new), places, strict=True):
            found |= {Span(value.path, value.line + at, value.line + at, value is old) for at in listed}
    for function, version, is_old in ((subject.old, before, True), (subject.new, after, False)):
        statements = version.statements(function) if function and not function.is_removed else []
        changed = {span.first for span in own if span.is_removed == is_old and not span.is_whole_function}
        leading = (
            one for at, last in enumerate(statements) if last.first in changed for one in _before(statements, at)
        )
        found |= {Span(function.path, one.first, one.first, is_old) for one in leading if function}
    lines = {(span.path, span.first, span.is_removed) for span in own}
    return set(sorted(span for span in found if (span.path, span.first, span.is_removed) not in lines)[:_MOST_GUIDES])


def options_parameters(callers: Sequence[Caller], version: Version) -> Iterator[tuple[str, int]]:
    for caller, _ in callers:
        names = version.parameter_names(caller) if caller.is_function and not caller.path.endswith(".py") else []
        for at in (at for at, name in enumerate(names) if _OPTIONS.fullmatch(name)):
            yield (
                version.word_for(caller) if caller.name == "default" else called_as(caller),
                at + (called_as(caller) == caller.own_name and bool(caller.owner)),
            )


def _changed(subject: ChangedFunction, before: Version) -> tuple[Definition | None, Definition]:
    """Returns both versions of what has changed: the function, or else the value that it uses."""
    if cause := subject.cause:
        return before.outline(cause.path).definitions.get(cause.name), cause
    return subject.old, subject.new


def _functions_named(name: str, path: str, version: Version) -> Iterator[Definition]:
    """Yields those of the file at `path` first, and then the project's others in its language."""
    heading = re.compile(rb"(?:def|function|const) %s\b" % re.escape(name.encode()))
    for other in version.own_sources(path):
        if heading.search(version.files[other]):
            with suppress(InvalidInput):
                definitions = version.outline(other).definitions.values()
                yield from (one for one in definitions if one.is_function and one.own_name == name)


def _dropped(old: Definition | None, before: Version, after: Version) -> list[Definition]:
    """What only the old version uses, such as a pattern or a helper, has changed as much as the function has."""
    if not old:
        return []
    kept = after.outline(old.path).definitions
    return [used for used in before.outline(old.path).used_by(old)[1:] if used.name not in kept]


def _before(statements: Sequence[Statement], at: int) -> Iterator[Statement]:
    """Yields the statements that enclose the one at `at`."""
    depth = statements[at].depth
    for statement in reversed(statements[:at]):
        if statement.depth < depth:
            depth = statement.depth
            yield statement
