"""Whether a patch keeps a program's assertions, and they still run."""

import re
from collections.abc import Callable, Iterator
from posixpath import normpath
from typing import NamedTuple

from counterexample_orchestrator.schedules.jail import Reply

# As runtime/gates/assert.h leaves one in the preprocessed source.
_WRITTEN = re.compile(r'"assert\|"\s*"[^"]*"\s*"\|"\s*"((?:\\.|[^"\\])*)"')
_OPERATOR_OR_NUMBER = re.compile(r"[=!<>]=|&&|\|\||(?<!-)>|[<!?]|\b(?:\d\w*|true|false)\b")
_LOCKING = r"(?:pthread_(?:mutex|rwlock|spin|cond)|sem|mtx|cnd)_(?!try|timed|clock|getvalue)\w+\s*\("


class Assertion(NamedTuple):
    path: str
    condition: str

    def is_kept_by(self, other: "Assertion") -> bool:
        """A fix may change how a value is read, but not what it is compared with."""
        (form, names), (other_form, other_names) = (
            (sorted(_OPERATOR_OR_NUMBER.findall(text)), set(re.findall(r"[A-Za-z_]\w*", text)))
            for text in (self.condition, other.condition)
        )
        return form == other_form and len(other_names) >= len(names)


def complaints(
    before: Reply, after: Reply, is_editable: Callable[[str], bool], is_counted: Callable[[str], bool]
) -> Iterator[str]:
    """An assertion in a file that `is_counted` must run as often as before, and any other at least once."""
    remaining, successors = [assertion for assertion, _ in _written(after)], {}
    failed = {program["finding"]["message"] for program in before["programs"].values() if program["finding"]}
    # A fix may well need fewer locks, and so fewer checks that locking worked.
    originals = [
        assertion
        for assertion, checks_locking in _written(before)
        if not checks_locking or f"assertion failed: {assertion.condition}" in failed
    ]
    for original in sorted(originals, key=lambda assertion: assertion not in remaining):
        fitting = [
            candidate for candidate in remaining if is_editable(candidate.path) and original.is_kept_by(candidate)
        ]
        successor = original if original in remaining else next(iter(fitting * is_editable(original.path)), None)
        if successor:
            remaining.remove(successor)
            successors[original] = successor
        else:
            yield f"{_named(original, is_editable)} is gone, switched off or weakened"
    for name, program in before["programs"].items():
        counts = _executed(after["programs"][name])
        for original, (least, _) in _executed(program).items():
            if original in successors and after["programs"][name]["census"]["schedules"]:
                most = counts.get(successors[original], (0, 0))[1]
                if most < (least if is_counted(original.path) and not program["is_endless"] else min(least, 1)):
                    yield f"{_named(original, is_editable)} ran at least {least} times, and now runs at most {most}"


def _named(assertion: Assertion, is_editable: Callable[[str], bool]) -> str:
    """The condition of one in a protected file may be the oracle's."""
    what = f"assert({assertion.condition[:100]})" if is_editable(assertion.path) else "an assertion"
    return f"{what} in {assertion.path}"


def _written(examination: Reply) -> list[tuple[Assertion, bool]]:
    """Gives each assertion with whether it checks only that a lock, a signal or the like worked."""
    texts = {path: texts for unit in examination["preprocessed"] for path, texts in unit["texts"].items()}
    return [
        (Assertion(path, re.sub(r"\\(.)", r"\1", found[1])), _checks_locking(found))
        for path, variants in texts.items()
        for found in max((list(_WRITTEN.finditer(variant)) for variant in variants), key=len)
    ]


def _checks_locking(found: re.Match[str]) -> bool:
    result = re.search(
        rf"(\w+)\s*=\s*{_LOCKING}[^;]*;[^;]*\Z", found.string[max(0, found.start() - 500) : found.start()]
    )
    checked = rf"{_LOCKING}[^=]*\)" + (f"|{result[1]}" if result else "")
    return bool(re.fullmatch(rf"(?:!|0 ?== ?)?(?:{checked})(?: ?== ?(?:0|thrd_success))?", found[1]))


def _executed(program: Reply) -> dict[Assertion, tuple[int, int]]:
    counts = {}
    for label, (least, most) in program["census"]["labels"].items():
        kind, _, rest = label.partition("|")
        path, _, condition = rest.partition("|")
        if kind == "assert":
            counts[Assertion(normpath(path), condition)] = least, most
    return counts
