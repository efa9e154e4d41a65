"""What all right answers share: whether there is one, and the optimum on the first line."""

import re
from collections.abc import Iterator

from counterexample_orchestrator.oracles.ready_checkers.drawn_output import YES_OR_NO
from counterexample_orchestrator.oracles.ready_checkers.task import Answers, Rule, Task, first_line
from counterexample_orchestrator.spec.example import UNSTATED

_WRONG_VERDICT = "it does not say rightly whether there is an answer"
_BEST = r"(?<!lexicographically )\b(?:(?:min|max)im(?:um|al)|smallest|largest|least|greatest)\b"
_MEASURE = r"(?:number|length|cost|size|sum|value|total|time|distance|score|weight|price)\b"
_LEADS_WITH_THE_BEST = re.compile(
    rf"(?:\bfirst (?:line|print)[^.]{{0,40}}|^(?:print|output)[^.]{{0,30}}|^let (?:\w be )?)"
    rf"\bthe {_BEST}[^.]{{0,30}}\b{_MEASURE}"
    rf"|\bfirst (?:line|print)[^.]{{0,60}}\b(?:integer|number) \w ?[-—–:,(]+ ?(?:the )?{_BEST}[^.]{{0,30}}\b{_MEASURE}"
    rf"|^(?:print|output) (?:\w+ ){{0,3}}the {_MEASURE} of (?:\w+ ){{1,4}}(?:{_BEST}|longest|shortest)",
    re.I,
)
# The story asks for the fewest of something, and the first line counts that.
_LEADS_WITH_A_COUNT = re.compile(r"\bfirst line\b[^.]{0,40}\bnumber of (\w+)", re.I)
_NEED_NOT_BE_BEST = r"\bnot\b[\w ]{0,30}\b(?:minimi[sz]|maximi[sz]|minim|maxim|optimal|shortest|longest)"


def rules(task: Task) -> Iterator[Rule]:
    if task.is_program and task.samples and all(_verdicts(answer) for _, answer in task.samples):
        yield Rule(_WRONG_VERDICT, _has_the_verdicts, is_about_impossible=True)
    elif task.impossible is not UNSTATED:
        yield Rule(
            _WRONG_VERDICT,
            lambda answers: task.says_impossible(answers.answer) == task.says_impossible(answers.known),
            is_about_impossible=True,
        )
    if task.is_program and _leads_with_the_optimum(task):

        def has_the_optimum(answers: Answers) -> bool:
            best, given = (_first_below_a_verdict(output) for output in (answers.known, answers.answer))
            return bool(re.fullmatch(r"-?[\d.]+", best)) and task.spec.comparison.same(best, given)

        yield Rule("the number on its first line is not the optimum", has_the_optimum)


def _leads_with_the_optimum(task: Task) -> bool:
    count = _LEADS_WITH_A_COUNT.search(task.output)
    is_count_best = count and task.says(rf"\b(?:min|max)im(?:um|i[sz]es?) (?:possible |the )?number of {count[1]}")
    if name := task.drawn_output and task.drawn_output.count_name:
        is_count_best = is_count_best or task.says(rf"\b(?-i:{name}) (?:is|be) the {_BEST} (?:possible )?{_MEASURE}")
    return bool(is_count_best or _LEADS_WITH_THE_BEST.search(task.output)) and not task.says(_NEED_NOT_BE_BEST)


def _verdicts(output: str) -> list[str]:
    """Each test case may have one."""
    return [line.strip().lower() for line in output.splitlines() if YES_OR_NO.fullmatch(line.strip())]


def _has_the_verdicts(answers: Answers) -> bool:
    return _verdicts(answers.answer) == _verdicts(answers.known)


def _first_below_a_verdict(output: str) -> str:
    first = first_line(output)
    return first_line(output.replace(first, "", 1)) if YES_OR_NO.fullmatch(first) else first
