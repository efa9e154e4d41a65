"""What the results of two versions may differ in, though no caller could be hurt by it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from counterexample.review.paths import language_of
from counterexample_orchestrator.review.outlines import Definition, Outline, Version
from counterexample_orchestrator.review.python.sets import follows_a_set

_CLASS = re.compile(rb"\bclass\s+([\w$]+)")
_PRIVATE = re.compile(rb"\b(?:private|protected)\s+(?:readonly\s+|get\s+)?([\w$]+)")
_PRODUCT = re.compile(r"[A-Za-z)\]]\s*\*=?\s*[A-Za-z(]|[\w)\]] ?\*\* ?[\w(]|\bpow\(")


class Leeway(NamedTuple):
    # Classes that the change renamed or removed; and views such as `@.total` that are private, or reviewed apart.
    unseen: frozenset[str] = frozenset()
    # The old version's order is a set's.
    is_unordered: bool = False
    # Rounding errors may then be as large as those of its arguments' products.
    multiplies: bool = False


def leeway_of(old: Definition, new: Definition, before: Version, after: Version) -> Leeway:
    outlines = before.outline(old.path), after.outline(new.path)
    used = outlines[0].used_by(old)
    paths = [path for path, each in before.files.items() if after.files.get(path) is not each and language_of(path)]

    def named(pattern: re.Pattern[bytes], version: Version, paths: list[str]) -> set[str]:
        return {name.decode() for path in paths for name in pattern.findall(version.files.get(path, b""))}

    typed = [path for path in paths if language_of(path) == "typescript"]
    unseen = {
        *named(_CLASS, before, paths) - named(_CLASS, after, paths),
        *({old.owner} - {new.owner}),
        *(f"@.{name}" for version in (before, after) for name in named(_PRIVATE, version, typed)),
        *_changed_siblings(new, *outlines),
    }
    return Leeway(
        frozenset(unseen),
        old.path.endswith(".py") and any(follows_a_set(each.node) for each in used if each.node),
        any(_PRODUCT.search(each.code) for each in (*used, *outlines[1].used_by(new))),
    )


def _changed_siblings(new: Definition, before: Outline, after: Outline) -> Iterator[str]:
    for each in after.definitions.values():
        is_sibling = new.owner and each.owner == new.owner and each != new
        if is_sibling and before.definitions.get(each.name, each).code != each.code:
            yield "str(@)" if each.own_name in ("__str__", "__repr__") else f"@.{each.own_name}"
