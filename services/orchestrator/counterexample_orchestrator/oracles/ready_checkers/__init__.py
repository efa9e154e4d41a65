"""Checkers that need no program, for problems with several right answers.

Each module offers rules that every right answer keeps. A rule is used only if the statement asks for its kind of
answer, every sample keeps it, and so does the known answer to the input in hand. To add a kind, list its module here.
"""

from contextlib import suppress
from functools import cached_property
from importlib import import_module
from typing import NamedTuple

from counterexample_orchestrator.oracles.ready_checkers.task import Answers, Rule, Task
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args, Value

# Most problems have one answer, so these are loaded only when they are needed.
_KINDS = ("verdicts", "formats", "conditions", "sequences", "index_pairs", "graphs")


class Ruling(NamedTuple):
    """With neither, the answer may be right or wrong."""

    is_right: bool = False
    # Why the answer is wrong, whichever answers are right.
    complaint: str = ""


class ReadyChecker:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec

    def ruling(self, args: Args, answer: Value, known: Value) -> Ruling:
        if not self._rules:
            return Ruling()
        own, given = self._task.answers(args, known, known), self._task.answers(args, answer, known)
        rules = [rule for rule in self._rules if self._applies(rule, own)]
        # The known answer is put only to the rules that would decide, since an output may be long.
        broken = [rule for rule in rules if not _keeps(rule, given)]
        if complaint := next((rule.complaint for rule in broken if rule.complaint and _keeps(rule, own)), ""):
            return Ruling(complaint=complaint)
        is_settled = any(rule.is_the_whole_task and rule not in broken and _keeps(rule, own) for rule in rules)
        return Ruling(is_right=is_settled and self._task.has_the_heading(given))

    def _applies(self, rule: Rule, known: Answers) -> bool:
        return rule.is_about_impossible or not self._task.says_impossible(known.answer)

    @cached_property
    def _task(self) -> Task:
        return Task(self._spec)

    @cached_property
    def _rules(self) -> list[Rule]:
        if not self._spec.statement.freedom.several_answers or self._spec.calling.is_class:
            return []
        samples = [self._task.answers(args, answer, answer) for args, answer in self._task.samples]

        def is_borne_out(rule: Rule) -> bool:
            telling = [sample for sample in samples if self._applies(rule, sample)]
            return bool(telling) and all(_keeps(rule, sample) for sample in telling)

        kinds = (import_module(f"{__name__}.{kind}") for kind in _KINDS)
        return [rule for kind in kinds for rule in kind.rules(self._task) if is_borne_out(rule)]


def _keeps(rule: Rule, answers: Answers) -> bool:
    """An answer of the wrong type or shape keeps no rule."""
    with suppress(TypeError, ValueError, LookupError):
        return rule.holds(answers)
    return False
