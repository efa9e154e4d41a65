"""What the results of two versions may differ in, though no caller could be hurt by it."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from counterexample.errors import InvalidInput
from counterexample.inputs.source_paths import language_of
from counterexample_orchestrator.jobs.review.changes.outlines import Declared, Definition, Outline, Version
from counterexample_orchestrator.jobs.review.python.sets import follows_a_set

_PRODUCT = re.compile(r"[A-Za-z)\]]\s*\*=?\s*[A-Za-z(]|[\w)\]] ?\*\* ?[\w(]|\bpow\(")
_VIEWS = {"__str__": "str(@)", "__repr__": "str(@)", "toString": "String(@)"}


class Tolerance(NamedTuple):
    # Classes that the change renamed or removed; and views such as `@.total` that are private, or reviewed apart.
    unseen: frozenset[str] = frozenset()
    # The old version's order is a set's.
    is_unordered: bool = False
    # Rounding errors may then be as large as those of its arguments' products.
    multiplies: bool = False
    # One version names each of these more often than the other, so an error of such a class is no longer the same.
    changed_words: frozenset[str] = frozenset()


def tolerance_of(old: Definition, new: Definition, before: Version, after: Version) -> Tolerance:
    outlines = before.outline(old.path), after.outline(new.path)
    used = outlines[0].used_by(old)
    paths = [
        path for path, content in before.files.items() if after.files.get(path) is not content and language_of(path)
    ]

    old_names, new_names = (list(_declared(version, paths, new)) for version in (before, after))
    unseen = {
        *{name for file in old_names for name in file.classes} - {name for file in new_names for name in file.classes},
        *({old.owner} - {new.owner}),
        *(f"@.{name}" for file in (*old_names, *new_names) for name in file.private_members),
        *_changed_siblings(new, *outlines),
    }
    words = [Counter(re.findall(r"\w+", function.code)) for function in (old, new)]
    return Tolerance(
        frozenset(unseen),
        old.path.endswith(".py") and any(follows_a_set(definition.node) for definition in used if definition.node),
        any(_PRODUCT.search(definition.code) for definition in (*used, *outlines[1].used_by(new))),
        frozenset([*(words[0] - words[1]), *(words[1] - words[0])]),
    )


def _declared(version: Version, paths: list[str], function: Definition) -> Iterator[Declared]:
    """Yields what is declared in those of the files that are in the function's language."""
    for path in paths:
        if path.endswith(".py") == function.path.endswith(".py"):
            with suppress(InvalidInput):
                yield version.declared(path)


def _changed_siblings(new: Definition, before: Outline, after: Outline) -> Iterator[str]:
    for sibling in after.definitions.values():
        is_sibling = new.owner and sibling.owner == new.owner and sibling != new
        if is_sibling and before.definitions.get(sibling.name, sibling).code != sibling.code:
            yield _VIEWS.get(sibling.own_name, f"@.{sibling.own_name}")
