"""Output that is malformed, whatever it was meant to say."""

from collections.abc import Iterator
from functools import partial

from counterexample_orchestrator.oracles.ready_checkers.drawn_output import NUMBER, tokens_of
from counterexample_orchestrator.oracles.ready_checkers.task import Answers, Rule, Task


def rules(task: Task) -> Iterator[Rule]:
    if not task.is_program:
        return
    if not task.says(r"\b(?:empty|nothing|blank)\b"):
        yield Rule("it is empty", lambda answers: bool(answers.answer.strip()))
    # A string may be all digits by chance.
    if not task.says(r"\b(?:strings?|characters?|words?|expressions?|letters?)\b"):
        yield Rule("it holds something that is not a number", lambda answers: all(_are_numbers(answers.answer)))
    kinds = [_are_numbers(answer) for _, answer in task.solved_samples]
    if len(kinds) > 1 and len(set(kinds)) == 1 and len(set(kinds[0])) == 2:
        yield Rule("it has a word where a number belongs", partial(_has_numbers_at, kinds[0]))
    if task.drawn_output:
        yield Rule("it does not have the format that the statement draws", lambda answers: bool(answers.variables))


def _are_numbers(output: str) -> tuple[bool, ...]:
    return tuple(bool(NUMBER.fullmatch(token)) for token in tokens_of(output))


def _has_numbers_at(places: tuple[bool, ...], answers: Answers) -> bool:
    """It says nothing of an answer of another length, since the samples may have one length by chance."""
    given = _are_numbers(answers.answer)
    is_comparable = len(given) == len(places) and _are_numbers(answers.known) == places
    return not is_comparable or all(is_number for is_number, is_due in zip(given, places, strict=True) if is_due)
