"""The rule that a patch must survive an attack: each input that has failed before, and then a fresh search."""

from collections.abc import Iterable
from typing import Generic, NamedTuple, Protocol

from counterexample_orchestrator.engine.loop import Claim, F
from counterexample_orchestrator.repair.rules import PASSED, UNDECIDED, Result
from counterexample_orchestrator.runs.evidence import Work, conclude


class NothingFound(NamedTuple):
    """A search ended without a claim. That is a pass only if it did enough work."""

    work: Work
    # This is the evidence if it did.
    summary: str
    notes: str = ""


class Patched(Protocol[F]):
    """One state of the files, loaded and ready to be attacked."""

    def key(self, claim: Claim[F]) -> bytes:
        """Returns what tells the claim's input from others."""

    def recheck(self, claim: Claim[F]) -> Result | None:
        """Returns None if the claim's input passes now."""

    def search(self, seed: int) -> Claim[F] | NothingFound | Result:
        """Returns a result only for what is neither a claim nor a pass, such as a flaky call."""

    def failed(self, claim: Claim[F]) -> Result: ...


class Reattack(Generic[F]):
    def __init__(self, rule_id: str, claims: Iterable[Claim[F]] = ()) -> None:
        # Each search adds what it finds, so no later patch can bring an old failure back.
        self.claims = list(claims)
        self._id = rule_id

    def check(self, patched: Patched[F], seed: int, *, searches: bool = True) -> Result:
        """Gives one result for the known inputs and the search, which is made only if they all pass."""
        rechecked = {patched.key(claim): patched.recheck(claim) for claim in self.claims}
        cleared = frozenset(key for key, result in rechecked.items() if result is None)
        result = next(filter(None, rechecked.values()), None)
        result = result or (self.search(patched, seed) if searches else Result(self._id, PASSED))
        return result._replace(cleared=cleared)

    def search(self, patched: Patched[F], seed: int) -> Result:
        found = patched.search(seed)
        if isinstance(found, Result):
            return found
        if isinstance(found, NothingFound):
            reason = conclude(found.work).reason
            evidence = f"{reason or found.summary}\n{found.notes}".strip()
            return Result(self._id, UNDECIDED if reason else PASSED, evidence=evidence)
        self.claims.append(found)
        return patched.failed(found)
