"""A finding's fix: the repair loop, with the function's whole attack again as its rule."""

from collections.abc import Callable
from typing import NamedTuple

from counterexample.digests import digest
from counterexample.errors import InvalidInput
from counterexample.v1 import review_pb2 as pb
from counterexample.v1.repair_pb2 import RepairResult
from counterexample_orchestrator.engine.loop import Claim
from counterexample_orchestrator.jobs.review.changes.outlines import text_of
from counterexample_orchestrator.jobs.review.checkouts import Checkout
from counterexample_orchestrator.jobs.review.comparing.confirm import LIMIT, Failure
from counterexample_orchestrator.jobs.review.comparing.function_pair import CallResults, FunctionPair
from counterexample_orchestrator.jobs.review.comparing.results import Outcome
from counterexample_orchestrator.jobs.review.comparing.search import Allowance, SearchTerms, Skipped
from counterexample_orchestrator.jobs.review.findings import finding_of
from counterexample_orchestrator.jobs.review.jails import CallLimits, NotLoaded
from counterexample_orchestrator.jobs.review.preparing import Prepared
from counterexample_orchestrator.models.asking import Asker
from counterexample_orchestrator.repair import special_cases, text_lines
from counterexample_orchestrator.repair.loop import Loop
from counterexample_orchestrator.repair.model_patcher import ModelPatcher
from counterexample_orchestrator.repair.reattack import NothingFound, Reattack
from counterexample_orchestrator.repair.rules import FAILED, UNDECIDED, Result
from counterexample_orchestrator.repair.workspace import Files, Workspace
from counterexample_orchestrator.reporting.counts import InputCounts
from counterexample_orchestrator.runs.evidence import FEWEST_INPUTS_FOR_A_FIX
from counterexample_orchestrator.runs.run import Run

_RULE = "attack"


class Broken(NamedTuple):
    prepared: Prepared
    claim: Claim[Failure]
    # Its oracle's source, and the second oracle's word. Empty for the old version.
    oracle: str = ""
    upholds: Callable[[CallResults], bool] | None = None


def fix(
    broken: Broken, checkout: Checkout, asker: Asker, run: Run, allowance: Allowance, attempts: int, tier: str
) -> pb.ReviewFix | None:
    new, old = broken.prepared.subject.new, broken.prepared.subject.old
    goal = f"{new.name} must do what its documentation says."
    if old and not broken.oracle:
        goal = f"{new.name} must keep its new form, and give the results that it gave when it was:\n\n{old.text}"
    files = {new.path: checkout.files[new.path]}
    workspace = Workspace(files, new.path.__eq__, goal=f"Change only lines {new.first}-{new.last}. {goal}")
    patcher = ModelPatcher(asker, run, "project", digest(goal), tier)
    loop = Loop(workspace, [_Rule(broken, checkout, allowance)], allowance.seed, run.record)
    result = loop.repair(patcher, patcher.most_attempts(attempts)).result
    return _as_lines(files[new.path], result) if result.verified and result.changes else None


def _lines(content: bytes) -> list[str]:
    document = text_lines.read(content)
    return document.lines if document else []


def _as_lines(before: bytes, result: RepairResult) -> pb.ReviewFix:
    """At least one line is replaced, since a suggestion cannot stand between two."""
    old, new = _lines(before), _lines(result.changes[0].content)
    most = min(len(old) - 1, len(new))
    start = next((at for at in range(most) if old[at] != new[at]), most)
    kept = next((at for at in range(most - start) if old[-1 - at] != new[-1 - at]), most - start)
    replacement = "".join(f"{line}\n" for line in new[start : len(new) - kept])
    return pb.ReviewFix(first_line=start + 1, last_line=len(old) - kept, replacement=replacement, patch=result.patch)


class _Rule:
    may_flake = False  # each failure is confirmed alone

    def __init__(self, broken: Broken, checkout: Checkout, allowance: Allowance) -> None:
        self._broken = broken
        self._checkout = checkout
        self._allowance = allowance
        self._reattack = Reattack(_RULE, [broken.claim])
        self._new = broken.prepared.subject.new

    def check(self, files: Files, seed: int, final: bool) -> list[Result]:
        path, prepared = self._new.path, self._broken.prepared
        if flaw := self._flaw(files):
            return [Result(_RULE, FAILED, evidence=flaw)]
        with self._checkout.with_files({**self._checkout.files, **files}) as checkout:
            try:
                checkout.of(path).version.outline(path)
                pair = prepared.pair(self._broken.oracle, checkout.of(path))
                patched = _PatchedFunction(self._broken, pair, self._allowance)
                return [self._reattack.check(patched, seed, searches=final)]
            except (InvalidInput, NotLoaded) as error:
                return [Result(_RULE, FAILED, evidence=str(error))]
            except Skipped as error:
                return [Result(_RULE, FAILED, evidence=error.detail)]

    def _flaw(self, files: Files) -> str:
        new = self._new
        before, after = text_of(self._checkout.files, new.path), text_of(files, new.path)
        old, patched = before.split("\n"), after.split("\n")
        if (
            old[: new.first - 1] != patched[: new.first - 1]
            or old[new.last :] != patched[len(patched) - len(old[new.last :]) :]
        ):
            return f"it changes lines outside {new.name}"
        old_version = self._broken.prepared.subject.old
        known = f"{before}\n{old_version.text if old_version else ''}"
        inputs = [claim.failure.args or () for claim in self._reattack.claims]
        return special_cases.find(known, after, inputs, new.documentation, was_about_size=False)


class _PatchedFunction(NamedTuple):
    broken: Broken
    pair: FunctionPair
    allowance: Allowance

    def key(self, claim: Claim[Failure]) -> bytes:
        return repr(claim.failure.texts).encode()

    def recheck(self, claim: Claim[Failure]) -> Result | None:
        failure, limits = claim.failure, CallLimits(LIMIT, 10 * LIMIT)
        if not (calls := self.pair.run([*claim.earlier, failure.texts], limits)[len(claim.earlier) :]):
            return Result(_RULE, UNDECIDED, evidence="the calls before the one that failed did not end in time")
        expected, actual = Outcome.read(calls[0].expected[0]), Outcome.read(calls[0].actual[0])
        found = self.pair.difference(calls[0])
        if not found and expected.state != actual.state:  # A refusal of the input is no fix.
            found = failure.difference._replace(actual=actual)
        return self.failed(Claim(Failure(failure.texts, found), claim.earlier)) if found else None

    def search(self, seed: int) -> Claim[Failure] | NothingFound:
        allowance = Allowance(self.allowance.inputs, self.allowance.seconds, seed)
        search = self.broken.prepared.new_search(SearchTerms(self.pair, allowance, InputCounts(), self.broken.upholds))
        return search.run() or NothingFound(
            search.work(FEWEST_INPUTS_FOR_A_FIX), f"it survived {search.inputs:,} inputs"
        )

    def failed(self, claim: Claim[Failure]) -> Result:
        finding, new = (
            finding_of(self.broken.prepared, claim, pb.REVIEW_FINDING_KIND_UNSPECIFIED),
            self.broken.prepared.subject.new,
        )
        evidence = f"expected {finding.expected}, got {finding.actual}\n{new.path}:{new.line}"
        return Result(_RULE, FAILED, finding.call, evidence, failing_input=self.key(claim))
