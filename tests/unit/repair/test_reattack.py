"""The one rule by which attacks, reviews and properties check a patch."""

from typing import NamedTuple

from counterexample_orchestrator.engine.loop import Claim
from counterexample_orchestrator.repair.reattack import NothingFound, Reattack
from counterexample_orchestrator.repair.rules import FAILED, PASSED, UNDECIDED, Result
from counterexample_orchestrator.runs.evidence import Count, Work


class Patch(NamedTuple):
    """Its inputs are letters. It fails on those in `wrong`, and a search finds only those in `findable`."""

    wrong: str = ""
    findable: str = ""
    inputs: int = 500

    def key(self, claim):
        return claim.failure.encode()

    def recheck(self, claim):
        return self.failed(claim) if claim.failure in self.wrong else None

    def search(self, seed):
        work = Work(counts=[Count(unit="input", done=self.inputs, due=500)])
        return Claim(self.findable[0]) if self.findable else NothingFound(work, "it survived")

    def failed(self, claim):
        return Result("rule", FAILED, failing_input=self.key(claim))


def test_a_known_input_that_still_fails_is_reported_before_any_search():
    result = Reattack("rule", map(Claim, "abc")).check(Patch(wrong="bz", findable="z"), 0)
    assert (result.status, result.failing_input, result.cleared) == (FAILED, b"b", {b"a", b"c"})


def test_what_one_search_found_is_tried_on_every_later_patch():
    rule = Reattack("rule")
    assert rule.check(Patch(wrong="z", findable="z"), 0).failing_input == b"z"
    assert rule.check(Patch(wrong="z"), 1).status == FAILED
    assert rule.check(Patch(), 2) == Result("rule", PASSED, evidence="it survived", cleared={b"z"})


def test_a_quick_check_makes_no_search():
    assert Reattack("rule", [Claim("a")]).check(Patch(wrong="z", findable="z"), 0, searches=False).status == PASSED


def test_a_short_search_is_no_pass():
    result = Reattack("rule").check(Patch(inputs=20), 0)
    assert (result.status, result.evidence) == (UNDECIDED, "only 20 inputs were checked, and a pass needs 500")
