"""The places of two numbers that add up to a target."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

from counterexample_orchestrator.oracles.ready_checkers.task import Answers, Rule, Task
from counterexample_orchestrator.spec import domains

_ASKS = r"\b(?:two|pair of|2) (?:\w+ )?(?:numbers|values|elements|integers|indices|positions)\b.{0,60}\b(?:add up|sum)"
_DIFFER = (
    r"\b(?:different|distinct) (?:\w+ )?(?:indices|positions|places|elements|numbers)\b"
    r"|(?:may not|must not|cannot|can't) use the same \w+ twice"
)


def rules(task: Task) -> Iterator[Rule]:
    if not task.says(_ASKS):
        return
    lists = task.names(lambda levels: len(levels) == 2 and domains.is_numeric(levels[1]))
    targets = task.names(lambda levels: domains.is_numeric(levels[0]))
    must_differ, is_plain = task.says(_DIFFER), task.asks_only(_DIFFER)
    for name, target, first in product(lists, targets, (0, 1)):
        complaint = f"it is not two places in {name} whose numbers add up to {target}"
        adds_up = partial(_adds_up, name, target, first)
        yield Rule(complaint, adds_up)
        # Only the statement can say whether one place may be used twice.
        are_two = partial(_are_two, adds_up)
        yield Rule(complaint if must_differ else "", are_two, is_the_whole_task=is_plain)


def _adds_up(name: str, target: str, first: int, answers: Answers) -> bool:
    numbers = answers.inputs[name]
    one, other = (place - first for place in answers.body)
    return min(one, other) >= 0 and bool(numbers[one] + numbers[other] == answers.inputs[target])


def _are_two(adds_up: Callable[[Answers], bool], answers: Answers) -> bool:
    return adds_up(answers) and len(set(answers.body)) == 2
