"""What a statement says of its answers: their range, that their order is free, or that several are right."""

import re
from collections.abc import Sequence
from contextlib import suppress

from counterexample_orchestrator.spec import literals
from counterexample_orchestrator.spec.understood import Freedom
from counterexample_orchestrator.spec.values import Value
from counterexample_orchestrator.statement.text import phrases, sentences


def freedom(statement: str, shown: Sequence[Value] = ()) -> Freedom:
    """`shown` are the examples' answers."""
    found = sentences.split(statement)

    def first(table: str, *, explanations: bool = False) -> str:
        chosen = (sentence for sentence in found if (sentence.part == "explanation") == explanations)
        saying = (one for one in chosen if _says(table, one.text) and not _says("one_answer", one.text))
        return next((one.quote for one in saying if not explanations or _shows_an_answer(one.text, shown)), "")

    any_order = first("any_order")
    several = first("several_answers") or ("" if any_order else first("another_answer", explanations=True))
    if any(sentence.part == "output" for sentence in found) and not (several or any_order or first("singled_out")):
        several = first("indefinite_answer")
    is_ordered = re.search(r"(?i)\border|sort|lexicograph|creasing|scending", statement)
    guess = first("order_hints") or ("" if is_ordered else first("enumerations"))
    return Freedom(any_order, several, "" if any_order else guess)


def marks_several_answers(code: str) -> bool:
    """The prompt for an oracle asks for this line."""
    return bool(re.search(r"^SEVERAL_ANSWERS *= *True\b", code, re.MULTILINE))


def _says(table: str, text: str) -> bool:
    return any(row.pattern.search(text) for row in phrases.rows(table))


def _shows_an_answer(text: str, shown: Sequence[Value]) -> bool:
    """In `"yy" is also a correct answer`, where answers are numbers, the aside is about something else."""
    value = re.match(r"""(?:Note that )?("[^"]*"|\[.*\]|-?\d+) (?:is|are|would)\b""", text)
    with suppress(literals.NotALiteral):
        return not (value and shown) or any(
            type(literals.parse(value[1])) is type(one) or type(one) is str for one in shown
        )
    return True
