"""Running the rules on a state of the files, often enough to tell a flaky one."""

import time
from collections.abc import Callable, Collection, Sequence
from random import Random

from counterexample.v1.events_pb2 import Event
from counterexample.v1.repair_pb2 import Evaluation
from counterexample_orchestrator.repair.rules import FAILED, FLAKY, PASSED, Result, Rule
from counterexample_orchestrator.repair.workspace import Files, fingerprint

Results = dict[str, Result]

# A result that is news is run again: twice in all at least, and more often while that is quick.
_MOST_RUNS = 6
_REPEAT_SECONDS = 4


class RuleRunner:
    def __init__(self, rules: Sequence[Rule], seed: int, record: Callable[[Event], None]) -> None:
        self._rules = rules
        self._seed = seed
        self._record = record
        self._owners: dict[str, Rule] = {}

    def evaluate(
        self, files: Files, attempt: int, known: Results, *, final: bool = False, only: Collection[str] | None = None
    ) -> Results:
        """`known` is what the last good state gave. `only` names results whose rules alone are to be run."""
        # Fresh, in that no seed that shaped a patch is the one that verifies it; and yet fixed by the run's seed.
        seed = Random(f"{self._seed}/{fingerprint(files)}").getrandbits(63) if final else self._seed
        started, results = time.monotonic(), Results()
        for rule in self._rules:
            if only is None or any(self._owners.get(each) is rule for each in only):
                own = self._steady(rule, files, seed, final, known)
                self._owners |= dict.fromkeys(own, rule)
                results |= own
        listed = [each.message() for each in results.values()]
        seconds = time.monotonic() - started
        self._record(Event(evaluated=Evaluation(attempt_number=attempt, final=final, results=listed, seconds=seconds)))
        return results

    def _steady(self, rule: Rule, files: Files, seed: int, final: bool, known: Results) -> Results:
        deadline = time.monotonic() + _REPEAT_SECONDS
        runs = [_by_id(rule.check(files, seed, final))]
        is_news = final or any(name not in known or known[name].status != each.status for name, each in runs[0].items())
        while rule.may_flake and is_news and len(runs) < _MOST_RUNS and (len(runs) < 2 or time.monotonic() < deadline):
            runs.append(_by_id(rule.check(files, seed, final)))
        results = Results()
        for name in dict.fromkeys(name for run in runs for name in run):
            seen = [run[name] for run in runs if name in run]
            passes = sum(each.status == PASSED for each in seen)
            results[name] = next((each for each in seen if each.status != PASSED), seen[0])
            if 0 < passes < len(runs):
                evidence = f"it passed {passes} of {len(runs)} runs on the same files\n{results[name].evidence}"
                results[name] = results[name]._replace(status=FLAKY, evidence=evidence.strip())
            elif name in known and known[name].status == FLAKY:  # a few runs alike do not show that it is cured
                results[name] = known[name]
        return results


def failing(results: Results) -> list[Result]:
    """Those to work on."""
    failed = [each for each in results.values() if each.status == FAILED]
    return [each for each in failed if not each.is_summary] or failed


def locked(results: Results) -> list[str]:
    return [name for name, each in results.items() if each.status == PASSED]


def _by_id(results: Sequence[Result]) -> Results:
    return {each.id: each for each in results}
