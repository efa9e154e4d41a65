"""What a statement says of its answers: their range, that their order is free, or that several are right."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from counterexample_orchestrator.problem import expressions, literals
from counterexample_orchestrator.problem.expressions import Expression
from counterexample_orchestrator.problem.statement import phrases, sentences
from counterexample_orchestrator.problem.statement.context import ANSWER
from counterexample_orchestrator.problem.values import Value


class Promise(NamedTuple):
    """What is promised of every number in the answer. The oracle's answer shows whether an input keeps it."""

    expression: str
    quote: str

    def is_kept_by(self, numbers: Iterable[float]) -> bool:
        condition = Expression(expressions.parse(self.expression), [ANSWER])
        return all(condition.holds({ANSWER: number}) for number in numbers)


class Freedom(NamedTuple):
    """Each is the sentence that says or suggests so, or empty."""

    any_order: str = ""
    several_answers: str = ""
    # A guess, which does not loosen the comparison. Answers that differ only in order are then a suspect.
    may_be_unordered: str = ""


def freedom(statement: str, shown: Sequence[Value] = ()) -> Freedom:
    """`shown` are the examples' answers."""
    found = sentences.split(statement)

    def first(table: str, *, explanations: bool = False) -> str:
        chosen = (sentence for sentence in found if (sentence.part == "explanation") == explanations)
        saying = (one for one in chosen if any(row.pattern.search(one.text) for row in phrases.rows(table)))
        return next((one.quote for one in saying if not explanations or _shows_an_answer(one.text, shown)), "")

    any_order = first("any_order")
    several = first("several_answers") or ("" if any_order else first("another_answer", explanations=True))
    is_ordered = re.search(r"(?i)\border|sort|lexicograph|creasing|scending", statement)
    guess = first("order_hints") or ("" if is_ordered else first("enumerations"))
    return Freedom(any_order, several, "" if any_order else guess)


def marks_several_answers(code: str) -> bool:
    """The prompt for an oracle asks for this line."""
    return bool(re.search(r"^SEVERAL_ANSWERS *= *True\b", code, re.MULTILINE))


def _shows_an_answer(text: str, shown: Sequence[Value]) -> bool:
    """In `"yy" is also a correct answer`, where answers are numbers, the aside is about something else."""
    value = re.match(r"""(?:Note that )?("[^"]*"|\[.*\]|-?\d+) (?:is|are|would)\b""", text)
    with suppress(literals.NotALiteral):
        return not (value and shown) or any(
            type(literals.parse(value[1])) is type(one) or type(one) is str for one in shown
        )
    return True
