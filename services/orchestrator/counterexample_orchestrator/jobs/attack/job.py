"""An attack, step by step."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from counterexample.v1 import report_pb2 as pb
from counterexample.v1.events_pb2 import STEP_SEARCHING, Event, RunEnded
from counterexample.v1.report_pb2 import Finding
from counterexample_orchestrator.engine.loop import Claim
from counterexample_orchestrator.engine.programs import vetting
from counterexample_orchestrator.engine.programs.context import SearchContext
from counterexample_orchestrator.engine.programs.judge import Failure
from counterexample_orchestrator.engine.programs.profiler import Profiler
from counterexample_orchestrator.engine.programs.search import ProgramSearch
from counterexample_orchestrator.engine.strength.meter import StrengthMeter
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.jobs.attack import size_limits, verdict
from counterexample_orchestrator.jobs.attack.package_tests import PackageTests
from counterexample_orchestrator.jobs.attack.preparation import Preparation, Prepared
from counterexample_orchestrator.jobs.attack.problem import Problem
from counterexample_orchestrator.jobs.context import JobContext, open_job
from counterexample_orchestrator.oracles.reference import OracleUnreliable
from counterexample_orchestrator.reporting import messages
from counterexample_orchestrator.runs.budget import Budget
from counterexample_orchestrator.runs.memory import OutOfMemory
from counterexample_orchestrator.runs.run import Run
from counterexample_orchestrator.runs.watchdog import Overrun
from counterexample_orchestrator.search.plan import Plan
from counterexample_orchestrator.spec.values import Args

if TYPE_CHECKING:  # They load pydantic.
    from counterexample_orchestrator.jobs.attack.model_steps import ModelSteps
    from counterexample_orchestrator.oracles.fast_oracles import FastOracles


class _Outcome(NamedTuple):
    ended: RunEnded
    claim: Claim[Failure] | None = None
    finding: Finding | None = None


@dataclass(frozen=True)
class AttackJob:
    problem: Problem
    backend: Backend
    budget: Budget

    def __call__(self, run: Run) -> RunEnded:
        if statement := self.problem.submission.problem:
            size_limits.check_statement(statement.text)
        size_limits.check(self.problem.spec)
        with open_job(run, self.backend, self.budget, self.problem.request.trust_code) as job, ExitStack() as stack:
            run.record(Event(understood=messages.spec_message(self.problem.spec)))
            prepared = Preparation(self.problem, job, stack).carry_out()
            if self.problem.request.attack.only_write_programs:
                outcome = _only_write_programs(prepared)
            else:
                tests = self._run_tests(job, stack)
                prepared = tests.add_inputs(prepared) if tests else prepared
                outcome = self._attack(job, prepared, tests)
            self._remember(run, prepared.model_steps, outcome)
            self._explain_and_fix(job, prepared, outcome)
        outcome.ended.MergeFrom(RunEnded(state=pb.RUN_STATE_FINISHED, stats=job.reporter.stats()))
        return outcome.ended

    def _run_tests(self, job: JobContext, stack: ExitStack) -> PackageTests | None:
        if not self.problem.submission.package.has_secret_tests:
            return None
        tests = PackageTests(self.problem, job, stack)
        tests.run()
        return tests

    def _attack(self, job: JobContext, prepared: Prepared, tests: PackageTests | None) -> _Outcome:
        if tests and tests.settles_it and (ended := tests.conclude()):
            return _Outcome(ended)
        traces = "guided" not in self.problem.request.attack.skip_families
        try:
            with (
                job.search(prepared.spec, prepared.sources) as context,
                Profiler(job.backend, context, traces=traces) as profiler,
            ):
                return self._search(job, prepared, context, profiler, tests)
        except OracleUnreliable as reason:
            self.budget.stop()
            return _Outcome(RunEnded(verdict=pb.VERDICT_ORACLE_UNRELIABLE, explanation=messages.text(str(reason))))

    def _search(
        self,
        job: JobContext,
        prepared: Prepared,
        context: SearchContext,
        profiler: Profiler,
        tests: PackageTests | None,
    ) -> _Outcome:
        attack, seed, model_steps = self.problem.request.attack, self.problem.request.seed, prepared.model_steps
        examples = vetting.vet_examples(
            context, attack.skip_examples, model_steps.writer.dissent if model_steps else ()
        )

        self.budget.start()
        job.reporter.step(STEP_SEARCHING)
        plan = Plan(
            context.spec,
            [*examples, *(tests.first_inputs(context.spec) if tests else ())],
            seed,
            designed=vetting.vet_generators(context, seed),
            awaited=model_steps.generators(context.spec, seed) if model_steps else (),
            earlier=self._earlier_counterexamples(job.run, context),
            generated=prepared.sources.generated(),
            probes=profiler.probes,
            skipped=(*attack.skip_families, *(tests.needless_families if tests else ())),
        )
        meter = StrengthMeter(context, profiler, seed, mutates=not attack.skip_mutation)
        fast_oracles = _fast_oracles(context, model_steps, seed) if model_steps else None
        # A user who names a budget means all of it to be spent.
        may_stop_early = not (self.budget.terms.HasField("max_seconds") or self.budget.terms.HasField("max_runs"))
        search = ProgramSearch(
            context, plan, profiler, fast_oracles=fast_oracles, on_cycle=meter.on_cycle, may_stop_early=may_stop_early
        )
        stop = search.run()
        self.budget.stop()

        if tests and not search.claim and (ended := tests.conclude()):
            return _Outcome(ended)
        ended = verdict.conclude(context, search, stop, tests.omissions if tests else ())
        if ended.verdict == pb.VERDICT_SURVIVED:
            job.reporter.record(Event(assessed=meter.strength(search, stop == pb.STOP_REASON_EXHAUSTED)))
        return _Outcome(ended, search.claim, context.finding(search.claim) if search.claim and model_steps else None)

    def _earlier_counterexamples(self, run: Run, context: SearchContext) -> list[Args]:
        if self.problem.request.attack.afresh:
            return []
        return list(filter(context.spec.allowed.contains, run.counterexamples.recall(*self.problem.identity)))

    def _remember(self, run: Run, model_steps: "ModelSteps | None", outcome: _Outcome) -> None:
        """Later runs begin with this counterexample and these replies. An unreliable oracle is written anew."""
        accepted = dict(model_steps.asker.accepted) if model_steps else {}
        if model_steps and outcome.ended.verdict == pb.VERDICT_ORACLE_UNRELIABLE:
            run.kept_replies.forget(accepted.keys())
        elif model_steps:
            run.kept_replies.keep({key: call for key, call in accepted.items() if not call.was_kept})
        if outcome.claim and not outcome.claim.earlier:
            run.counterexamples.remember(*self.problem.identity, outcome.claim.failure.args)

    def _explain_and_fix(self, job: JobContext, prepared: Prepared, outcome: _Outcome) -> None:
        """The explanation is written while the fix is, and does not wait for the fix to be attacked."""
        if not (prepared.model_steps and outcome.claim and outcome.finding):
            return
        try:
            prepared.model_steps.begin_explaining(outcome.finding)
            if not self.problem.request.attack.no_fix:
                from counterexample_orchestrator.jobs.attack.fixing import fix

                fix(job, self.problem.request, prepared, outcome.claim)
            prepared.model_steps.explain()
        except (Overrun, OutOfMemory) as limit:  # The finding stands without them.
            job.reporter.setback("No fix was found", str(limit) or "the orchestrator ran out of memory")


def _only_write_programs(prepared: Prepared) -> _Outcome:
    """The oracle and the checker are written by now. An attack would ask for the validator only after a failure."""
    prepared.sources.legality.ask_for_a_validator()
    done = pb.VERDICT_INCONCLUSIVE, "the problem's programs were asked for, and no solution was attacked"
    ended, explanation = prepared.sources.opinions.undecided or prepared.sources.opinions.missing or done
    return _Outcome(RunEnded(verdict=ended, explanation=messages.text(explanation)))


def _fast_oracles(context: SearchContext, model_steps: "ModelSteps", seed: int) -> "FastOracles":
    from counterexample_orchestrator.oracles.fast_oracles import FastOracles

    return FastOracles(
        spec=context.spec,
        pair=context.pair,
        writer=model_steps.writer,
        opinions=model_steps.opinions,
        reporter=context.reporter,
        barred=context.counts.barred,
        seed=seed,
    )
