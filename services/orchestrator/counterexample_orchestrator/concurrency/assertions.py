"""Whether a patch keeps a program's assertions, and they still run."""

import re
from collections.abc import Callable, Iterator
from posixpath import normpath
from typing import NamedTuple

from counterexample_orchestrator.concurrency.workshop import Reply

# As runtime/gates/assert.h leaves one in the preprocessed source.
_WRITTEN = re.compile(r'"assert\|"\s*"[^"]*"\s*"\|"\s*"((?:\\.|[^"\\])*)"')
_OPERATOR_OR_NUMBER = re.compile(r"[=!<>]=|&&|\|\||(?<!-)>|[<!?]|\b(?:\d\w*|true|false)\b")


class Assertion(NamedTuple):
    path: str
    condition: str

    def is_kept_by(self, other: "Assertion") -> bool:
        """A fix may change how a value is read, but not what it is compared with."""
        (shape, names), (other_shape, other_names) = (
            (sorted(_OPERATOR_OR_NUMBER.findall(each)), set(re.findall(r"[A-Za-z_]\w*", each)))
            for each in (self.condition, other.condition)
        )
        return shape == other_shape and len(other_names) >= len(names)


def complaints(before: Reply, after: Reply, is_editable: Callable[[str], bool]) -> Iterator[str]:
    remaining, successors = _written(after), {}
    originals = _written(before)
    for original in sorted(originals, key=lambda each: each not in remaining):
        fitting = [each for each in remaining if is_editable(each.path) and original.is_kept_by(each)]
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
                if most < (min(least, 1) if is_editable(original.path) else least):
                    yield f"{_named(original, is_editable)} ran at least {least} times, and now runs at most {most}"


def _named(assertion: Assertion, is_editable: Callable[[str], bool]) -> str:
    """The condition of one in a protected file may be the oracle's."""
    what = f"assert({assertion.condition[:100]})" if is_editable(assertion.path) else "an assertion"
    return f"{what} in {assertion.path}"


def _written(examination: Reply) -> list[Assertion]:
    texts = {path: texts for each in examination["preprocessed"] for path, texts in each["texts"].items()}
    return [
        Assertion(path, re.sub(r"\\(.)", r"\1", condition))
        for path, variants in texts.items()
        for condition in max(map(_WRITTEN.findall, variants), key=len)
    ]


def _executed(program: Reply) -> dict[Assertion, tuple[int, int]]:
    counts = {}
    for label, (least, most) in program["census"]["labels"].items():
        kind, _, rest = label.partition("|")
        path, _, condition = rest.partition("|")
        if kind == "assert":
            counts[Assertion(normpath(path), condition)] = least, most
    return counts
