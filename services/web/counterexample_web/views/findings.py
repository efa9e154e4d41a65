"""A counterexample's parts: its arguments drawn, and its two answers with their first difference marked."""

import math
import re
from contextlib import suppress
from itertools import zip_longest
from typing import NamedTuple

from counterexample.report.view import finding_or_suspect
from counterexample.v1 import report_pb2 as pb
from counterexample_web.views.drawings import Drawing, Nested, draw, first_difference

_MOST_DRAWN_BYTES = 16_000
_MOST_ARGUMENTS = 12
_TOKEN = re.compile(r"[-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?|\S")


class Answer(NamedTuple):
    before: str
    marked: str = ""
    after: str = ""
    drawing: Drawing | None = None


def arguments(report: pb.Report) -> list[tuple[str, Drawing]]:
    call, spec = finding_or_suspect(report).call, report.spec
    if spec.is_class or call.ByteSize() > _MOST_DRAWN_BYTES:
        return []
    drawn = []
    for parameter, value in list(zip(spec.parameters, call.args, strict=False))[:_MOST_ARGUMENTS]:
        nested = _from_message(value)
        if drawing := draw(_as_picture(nested) if "[str]" in parameter.type else nested, parameter.type):
            drawn.append((parameter.name, drawing))
    return drawn


def answers(report: pb.Report) -> tuple[Answer, Answer]:
    """Returns the expected answer and the actual one.

    Where other answers may be right too, no one place is the wrong one.
    """
    finding, spec = finding_or_suspect(report), report.spec
    if finding.kind != pb.FAILURE_KIND_WRONG_ANSWER or not finding.HasField("expected"):
        return Answer(finding.expected), Answer(finding.actual)
    texts, is_exact = (finding.expected, finding.actual), not (spec.any_order or spec.has_checker)
    left, right = _split(*texts, spec) if is_exact else map(Answer, texts)
    if finding.call.HasField("stdin"):
        return left, right
    values = finding.expected_value, finding.actual_value
    both = [_from_message(value) if value.ByteSize() <= _MOST_DRAWN_BYTES else None for value in values]
    mark = first_difference(*both) if is_exact and all(both) and not any(map(_has_fraction, values)) else None
    hint = _answer_type(spec, both)
    return left._replace(drawing=draw(both[0], hint, mark)), right._replace(drawing=draw(both[1], hint, mark))


def _answer_type(spec: pb.Spec, both: list[Nested]) -> str:
    """Guesses the answer's type, which a report lacks: a list with holes that came from a tree is a tree."""
    types = [parameter.type for parameter in spec.parameters]
    if spec.HasField("answer_in"):
        return "".join(types[spec.answer_in : spec.answer_in + 1])
    has_holes = any(isinstance(nested, list) and None in nested for nested in both)
    return "TreeNode" if has_holes and not spec.is_class and any("TreeNode" in hint for hint in types) else ""


def _split(expected: str, actual: str, spec: pb.Spec) -> tuple[Answer, Answer]:
    for left, right in zip_longest(_TOKEN.finditer(expected), _TOKEN.finditer(actual)):
        if not (left and right and _agree(left[0], right[0], spec)):
            return _around(expected, left), _around(actual, right)
    # They differ in spaces alone, which counts within a string, or else in a part that is not shown.
    at = next((index for index, (a, b) in enumerate(zip(expected, actual, strict=False)) if a != b), len(expected))
    left_answer, right_answer = (Answer(text[:at], text[at : at + 1], text[at + 1 :]) for text in (expected, actual))
    is_space = left_answer.marked.isspace() or right_answer.marked.isspace()
    return (left_answer, right_answer) if is_space else (Answer(expected), Answer(actual))


def _agree(left: str, right: str, spec: pb.Spec) -> bool:
    if "." in left + right and not spec.exact_numbers:
        with suppress(ValueError):
            return math.isclose(float(left), float(right), rel_tol=spec.tolerance, abs_tol=spec.tolerance)
    return left.lower() == right.lower() if spec.any_case else left == right


def _around(text: str, token: re.Match[str] | None) -> Answer:
    if not token:
        return Answer(text)
    # A word is marked whole, unless it is so long that the place would be lost in it.
    start, end = token.span()
    word = next((match for match in re.finditer(r"[^\W\d]+", text) if match.start() <= start < match.end()), None)
    start, end = word.span() if word and len(word[0]) <= 5 else (start, end)
    return Answer(text[:start], text[start:end], text[end:])


def _has_fraction(value: pb.Value) -> bool:
    return value.HasField("real") or any(map(_has_fraction, (*value.list.items, *value.tuple.items)))


def _as_picture(nested: Nested) -> Nested:
    """Turns strings of one length into the rows of a grid."""
    rows = [item for item in nested if isinstance(item, str)] if isinstance(nested, list) else []
    return [list(row) for row in rows] if rows == nested and len(set(map(len, rows))) == 1 else nested


def _from_message(value: pb.Value) -> Nested:
    match kind := value.WhichOneof("kind"):
        case "list" | "tuple" | "set":
            return [_from_message(item) for item in getattr(value, kind).items]
        case "text":
            return value.text.decode(errors="replace")
        case "integer":
            return value.integer
        case "real":
            return repr(value.real)
        case "boolean":
            return str(value.boolean).lower()
        case "map":
            return "{…}"
    return None
