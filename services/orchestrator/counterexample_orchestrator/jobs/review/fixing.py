"""A finding's fix: the repair loop, with the function's whole attack again as its rule."""

from collections.abc import Callable
from typing import NamedTuple

from counterexample.digests import digest
from counterexample.errors import InvalidInput
from counterexample.v1 import review_pb2 as pb
from counterexample.v1.repair_pb2 import RepairResult
from counterexample_orchestrator.jobs.review.checkouts import Checkout
from counterexample_orchestrator.jobs.review.confirm import LIMIT, Claim
from counterexample_orchestrator.jobs.review.findings import finding_of
from counterexample_orchestrator.jobs.review.function_pair import CallResults, FunctionPair
from counterexample_orchestrator.jobs.review.jails import CallLimits, NotLoaded
from counterexample_orchestrator.jobs.review.outlines import text_of
from counterexample_orchestrator.jobs.review.preparing import Prepared
from counterexample_orchestrator.jobs.review.results import Outcome
from counterexample_orchestrator.jobs.review.search import Allowance, FunctionSearch, Skipped
from counterexample_orchestrator.models.asking import Asker
from counterexample_orchestrator.repair import special_cases, text_lines
from counterexample_orchestrator.repair.loop import Loop
from counterexample_orchestrator.repair.model_patcher import ModelPatcher
from counterexample_orchestrator.repair.rules import FAILED, PASSED, UNDECIDED, Result
from counterexample_orchestrator.repair.workspace import Files, Workspace
from counterexample_orchestrator.reporting.counts import InputCounts
from counterexample_orchestrator.runs.evidence import FEWEST_INPUTS_FOR_A_FIX, conclude
from counterexample_orchestrator.runs.run import Run

_RULE = "attack"


class Broken(NamedTuple):
    prepared: Prepared
    claim: Claim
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
        self._claims = [broken.claim]
        self._new = broken.prepared.subject.new

    def check(self, files: Files, seed: int, final: bool) -> list[Result]:
        path, prepared = self._new.path, self._broken.prepared
        if flaw := self._flaw(files):
            return [Result(_RULE, FAILED, evidence=flaw)]
        with self._checkout.with_files({**self._checkout.files, **files}) as checkout:
            try:
                checkout.of(path).version.outline(path)
                return [self._attack(prepared.pair(self._broken.oracle, checkout.of(path)), seed, final)]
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
        return special_cases.find(known, after, [each.args or () for each in self._claims], new.documentation, False)

    def _attack(self, pair: FunctionPair, seed: int, final: bool) -> Result:
        cleared = set[bytes]()
        for claim in self._claims:
            trials = pair.run([*claim.earlier, claim.texts], CallLimits(LIMIT, 10 * LIMIT, watched=True))[
                len(claim.earlier) :
            ]
            if not trials:
                return Result(_RULE, UNDECIDED, evidence="the calls before the one that failed did not end in time")
            for trial in trials:
                expected, actual = Outcome.read(trial.expected[0]), Outcome.read(trial.actual[0])
                if found := pair.difference(trial):
                    return self._failed(claim._replace(difference=found), cleared)
                if expected.state != actual.state:  # a refusal of the input is no fix
                    return self._failed(claim._replace(difference=claim.difference._replace(actual=actual)), cleared)
            cleared.add(repr(claim.texts).encode())
        if not final:
            return Result(_RULE, PASSED, cleared=frozenset(cleared))
        search = FunctionSearch(
            pair, self._broken.prepared.spec, self._allowance._replace(seed=seed), InputCounts(0), self._broken.upholds
        )
        if found_again := search.run():
            self._claims.append(found_again)
            return self._failed(found_again, cleared)
        conclusion = conclude(search.work(FEWEST_INPUTS_FOR_A_FIX))
        return Result(
            _RULE,
            PASSED if conclusion.is_pass else UNDECIDED,
            evidence=conclusion.reason or f"it survived {search.inputs:,} inputs",
            cleared=frozenset(cleared),
        )

    def _failed(self, claim: Claim, cleared: set[bytes]) -> Result:
        told = finding_of(self._broken.prepared, claim, is_change=False)
        evidence = f"expected {told.expected}, got {told.actual}\n{self._new.path}:{self._new.line}"
        return Result(
            _RULE, FAILED, told.call, evidence, failing_input=repr(claim.texts).encode(), cleared=frozenset(cleared)
        )
