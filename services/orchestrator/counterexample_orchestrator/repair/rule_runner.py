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
            if only is None or any(self._owners.get(name) is rule for name in only):
                own = self._steady(rule, files, seed, final, known)
                self._owners |= dict.fromkeys(own, rule)
                results |= own
        listed = [result.message() for result in results.values()]
        seconds = time.monotonic() - started
        self._record(Event(evaluated=Evaluation(attempt_number=attempt, final=final, results=listed, seconds=seconds)))
        return results

    def _steady(self, rule: Rule, files: Files, seed: int, final: bool, known: Results) -> Results:
        deadline = time.monotonic() + _REPEAT_SECONDS
        runs = [_by_id(rule.check(files, seed, final))]
        is_news = final or any(
            name not in known or known[name].status != result.status for name, result in runs[0].items()
        )
        while rule.may_flake and is_news and len(runs) < _MOST_RUNS and (len(runs) < 2 or time.monotonic() < deadline):
            runs.append(_by_id(rule.check(files, seed, final)))
        results = Results()
        for name in dict.fromkeys(name for run in runs for name in run):
            seen = [run[name] for run in runs if name in run]
            passes = sum(result.status == PASSED for result in seen)
            results[name] = next((result for result in seen if result.status != PASSED), seen[0])
            if 0 < passes < len(runs):
                evidence = f"it passed {passes} of {len(runs)} runs on the same files\n{results[name].evidence}"
                results[name] = results[name]._replace(status=FLAKY, evidence=evidence.strip())
            elif name in known and known[name].status == FLAKY:  # a few runs alike do not show that it is cured
                results[name] = known[name]
        return results


def failing(results: Results) -> list[Result]:
    """Returns the failures to work on."""
    failed = [result for result in results.values() if result.status == FAILED]
    return [result for result in failed if not result.is_summary] or failed


def locked(results: Results) -> list[str]:
    return [name for name, result in results.items() if result.status == PASSED]


def _by_id(results: Sequence[Result]) -> Results:
    return {result.id: result for result in results}
