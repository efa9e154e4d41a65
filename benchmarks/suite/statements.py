"""Our own suite, attacked from its statements alone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.attacking import describe, is_alarm, services, share
from benchmarks.suite.problems import Problem, Solution
from counterexample import money, settings
from counterexample.client import Client, read_file
from counterexample.report.words import word
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.events_pb2 import Event
from counterexample.v1.orchestrator_pb2 import Attack, Budget, StartRunRequest
from counterexample.v1.sandbox_pb2 import File
from counterexample.values import from_message
from counterexample_orchestrator.models.prices import AT_TOKEN_FACTORY
from counterexample_orchestrator.models.steps import DEFAULT_MODELS


class Result(NamedTuple):
    problem: Problem
    solution: Solution
    report: pb.Report
    events: list[Event]

    @property
    def label(self) -> str:
        return f"{self.problem.name}/{self.solution.path.name}"

    @property
    def is_found(self) -> bool:
        """A finding counts only for a wrong solution, and only on an input that the suite's judge calls legal."""
        calls = [*self.report.finding.earlier_calls, self.report.finding.call]
        is_claimed = is_alarm(self.report) and self.solution.tier != "right"
        return is_claimed and all(self.problem.is_legal(tuple(map(from_message, call.args))) for call in calls)

    @property
    def seconds_to_finding(self) -> float:
        found = next(event for event in self.events if event.HasField("found"))
        return (found.time.ToMicroseconds() - self.events[0].time.ToMicroseconds()) / 1e6


def recording_of(problem: Problem) -> Path:
    return problem.statement.with_name("replies.json")


def run(
    client: Client,
    problem: Problem,
    solution: Solution,
    seconds: float | None,
    seed: int,
    *,
    replay: bool = True,
    model_families: bool = True,
    fix: bool = False,
) -> Result:
    attack = Attack(
        solution=File(name=f"solution{solution.path.suffix}", content=solution.path.read_bytes()),
        problem=read_file(problem.statement),
        research=False,
        afresh=True,
        no_fix=not fix,
        skip_model_generators=not model_families,
    )
    request = StartRunRequest(attack=attack, seed=seed, budget=Budget(max_seconds=seconds), trust_code=True)
    if replay:
        request.replay.CopyFrom(read_file(recording_of(problem)))
    events = list(client.start(request))
    return Result(problem, solution, client.get(events[0].run_id), events)


def replayed(suite: list[Problem], seconds: float | None, seed: int) -> Iterator[str]:
    with services() as client:
        results = [run(client, problem, solution, seconds, seed) for problem in suite for solution in problem.solutions]
    yield "REPLAY of replies that a stand-in model wrote; no model was called"
    yield from _score(results)
    calls = [call for result in results for call in result.report.model_calls if call.model]
    yield f"replies whose prompt has changed since: {share(sum(c.replayed.prompt_changed for c in calls), len(calls))}"
    routed, strong = Counter[str](), Counter[str]()
    prices = {tier: AT_TOKEN_FACTORY[ids[0].lower()] for tier, ids in DEFAULT_MODELS.items()}
    for call in calls:
        routed[call.step] += prices["strong" if call.tier == "strong" else "fast"].cost(
            call.input_tokens, call.output_tokens
        )
        strong[call.step] += prices["strong"].cost(call.input_tokens, call.output_tokens)
    yield f"estimated cost of an attack: {_costs(routed.total(), strong.total(), len(results))}"
    yield from (f"  {step}: {_costs(routed[step], strong[step], len(results))}" for step in routed)


def without_model_families(suite: list[Problem], seconds: float | None, seed: int) -> Iterator[str]:
    with services() as client:
        bugs = [(problem, solution) for problem in suite for solution in problem.solutions if solution.tier != "right"]
        yield from _score([run(client, *bug, seconds, seed, model_families=False) for bug in bugs])


def weak_model(suite: list[Problem], seconds: float | None, seed: int) -> Iterator[str]:
    """Correct solutions only, since the one question is whether a bad model can raise an alarm."""
    right = [(problem, [solution for solution in problem.solutions if solution.tier == "right"]) for problem in suite]
    with live_services() as client:
        results = []
        for number, (problem, solutions) in enumerate(right):
            results.append(run(client, problem, solutions[number % len(solutions)], seconds, seed, replay=False))
            yield f"  {results[-1].label}: {describe(results[-1].report)}"
    outcomes = Counter(word(pb.Verdict, result.report.verdict) or "refused" for result in results)
    calls = [call for result in results for call in result.report.model_calls]
    yield f"false alarms: {share(sum(is_alarm(result.report) for result in results), len(results))}"
    yield f"verdicts: {dict(outcomes)}; {len(calls)} calls gave {sum(call.output_tokens for call in calls):,} tokens"


@contextmanager
def live_services(**routing: str) -> Iterator[Client]:
    """With the user's own keys, ledger and daily cap."""
    own = {"COUNTEREXAMPLE_HOME": str(settings.home()), "COUNTEREXAMPLE_DATABASE_URL": settings.database_url()}
    with services(**own, **routing) as client:
        if not client.status().has_model:
            raise SystemExit("this needs a model: run `counterexample setup`, or set NEBIUS_API_KEY")
        yield client


def _score(results: Sequence[Result]) -> Iterator[str]:
    for tier in ("base", "hard"):
        bugs = [result for result in results if result.solution.tier == tier]
        yield f"{tier} bugs found: {share(sum(result.is_found for result in bugs), len(bugs))}"
        yield from (f"  missed {bug.label}: {describe(bug.report)}" for bug in bugs if not bug.is_found)
    if right := [result for result in results if result.solution.tier == "right"]:
        survived = sum(outcome.report.verdict == pb.VERDICT_SURVIVED for outcome in right)
        yield f"correct solutions that survived: {share(survived, len(right))}"
        yield from (
            f"  {outcome.label}: {describe(outcome.report)}"
            for outcome in right
            if outcome.report.verdict != pb.VERDICT_SURVIVED
        )
    false_alarms = [result for result in results if is_alarm(result.report) and not result.is_found]
    yield f"false alarms, findings on illegal inputs included: {share(len(false_alarms), len(results))}"


def _costs(routed: int, strong: int, runs: int) -> str:
    per_run = f"{money.show(routed // runs)} routed, {money.show(strong // runs)} with the strong model everywhere"
    return f"{per_run} ({routed / max(1, strong):.2f} times)"
