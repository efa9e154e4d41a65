"""Running a package's own tests as its judge would: in order, on the plain build, up to the first that fails.

The tests go to the programs as text, so a format that was misread cannot hide one.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from math import inf

from counterexample.remedies import Remedy
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.events_pb2 import STEP_TESTING, Event, RunEnded
from counterexample.v1.orchestrator_pb2 import Attack, StartRunRequest
from counterexample_orchestrator.engine import loop
from counterexample_orchestrator.engine.claims import Standing
from counterexample_orchestrator.engine.loop import Claim
from counterexample_orchestrator.engine.programs import findings, notes
from counterexample_orchestrator.engine.programs.confirm import ProgramTarget
from counterexample_orchestrator.engine.programs.judge import Failure
from counterexample_orchestrator.execution import outcomes, user_programs
from counterexample_orchestrator.execution.crashes import Exit
from counterexample_orchestrator.execution.faults import Fault
from counterexample_orchestrator.execution.outcomes import Answer, RawOutcome, is_answer
from counterexample_orchestrator.execution.runner import Runner
from counterexample_orchestrator.jobs.attack import package_inputs
from counterexample_orchestrator.jobs.attack.preparation import Preparation, Prepared
from counterexample_orchestrator.jobs.attack.problem import Problem
from counterexample_orchestrator.jobs.context import JobContext
from counterexample_orchestrator.oracles import margins
from counterexample_orchestrator.oracles.comparing import differ
from counterexample_orchestrator.oracles.program_pair import Trial, gave_out
from counterexample_orchestrator.reporting import messages
from counterexample_orchestrator.runs.clock import Stopwatch
from counterexample_orchestrator.spec.package import Test
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args
from counterexample_orchestrator.statement.understanding import understand

_MOST_SHRINKING_RUNS = 100_000
_MOST_RUN_AGAIN = 50
_LONGEST_SHRUNK = 100_000  # bytes


class _Unjudged(Exception):
    """A test says nothing about the solution. The message says why."""


class _Moot(_Unjudged):
    """The test is not one to hold the solution to, so a pass does not need it."""


class PackageTests:
    def __init__(self, problem: Problem, job: JobContext, stack: ExitStack) -> None:
        """Its processes stay open until `stack` is closed."""
        self._job = job
        self._seed = problem.request.seed
        self._package = package = problem.submission.package
        prepared = Preparation(_as_text(problem), job, stack).carry_out()
        self._spec = spec = prepared.spec
        self._context = stack.enter_context(job.quiet_search(spec, prepared.sources, _MOST_SHRINKING_RUNS))
        watch, oracle = job.reporter.watch, self._context.pair.oracle
        self._reference = oracle and stack.enter_context(
            Runner(job.backend, oracle.code.plain or oracle.code, watch, patient=True)
        )
        # Each is compiled when it is first run, since an early test may fail.
        self._generators = {
            file.name: user_programs.Tool(job.backend, file, spec, job.trust_code, watch) for file in package.generators
        }
        for generator in self._generators.values():
            stack.callback(generator.close)
        self._results = pb.TestResults(total=len(package.tests) + package.tests_left_out)
        self._small: list[tuple[Test, str]] = []
        self._large_commands: set[tuple[str, tuple[str, ...]]] = set()
        self._failure: Failure | None = None
        # Each is a clause about a test that a pass needs, and that was not judged.
        self.omissions: list[str] = []

    @property
    def settles_it(self) -> bool:
        """A search could not find a better witness than a test that is past the time or the memory limit."""
        return bool(self._failure and self._failure.resource and not self._failure.doubt)

    @property
    def needless_families(self) -> tuple[str, ...]:
        """Once a test has failed, the search is only after a smaller input, and the largest take seconds to make."""
        return ("growth",) if self._failure else ()

    def run(self) -> None:
        job, results, unjudged, moot = self._job, self._results, self.omissions, list[str]()
        job.reporter.step(STEP_TESTING)
        # A gateway that bounds a stranger's search means to bound all the work that is done for them.
        stopwatch, most_seconds = Stopwatch(), job.budget.max_seconds if job.budget.terms.max_call_seconds else inf
        for test in self._package.tests:
            if stopwatch.seconds > most_seconds:
                unjudged.append(f"the tests' time was up at {test.name}; {Remedy.MORE_SECONDS}")
                break
            if job.budget.is_past_wall:
                unjudged.append(f"the run's time was up at {test.name}; {Remedy.MORE_WALL_SECONDS}")
                break
            try:
                self._failure = self._judge(test)
            except _Unjudged as reason:
                (moot if isinstance(reason, _Moot) else unjudged).append(f"on {test.name}, {reason}")
                continue
            if self._failure:
                results.failed = messages.text(test.name)
                results.kind = findings.kind_of(self._failure)
                break
            results.passed += 1
        if reasons := unjudged or moot:
            job.reporter.note(f"Not every test was judged: {reasons[0]}.")
        job.reporter.record(Event(tested=results))

    def add_inputs(self, prepared: Prepared) -> Prepared:
        """Returns it with the package's inputs before those of the user's generator."""
        users, is_legal = prepared.sources.generated, self._is_legal if self._spec.tools.validator else None
        # A command that has printed a large input would spend the search's time on more of them.
        small = [
            (test._replace(seeded_arguments=()), text)
            if (test.generator, test.seeded_arguments) in self._large_commands
            else (test, text)
            for test, text in self._small
        ]

        def generated() -> Iterator[Args | None]:
            is_users = users()
            ours = package_inputs.more_inputs(
                prepared.spec, small, self._generators, None if is_users else is_legal, self._seed
            )
            return chain(ours, is_users or ())

        return prepared._replace(sources=replace(prepared.sources, generated=generated))

    def first_inputs(self, spec: Spec) -> list[Args]:
        """The search runs the small tests again, under the sanitizers. It can shrink one that fails by its format."""
        failing = self._failure.args if self._failure else ()
        texts = sorted((text for _, text in self._small), key=lambda text: (text not in failing, len(text)))
        return [args for text in texts[:_MOST_RUN_AGAIN] for args in package_inputs.parsed(spec, text)]

    def conclude(self) -> RunEnded | None:
        """Reports the test that failed, if one did, for a run whose search has no counterexample of its own."""
        context, failure = self._context, self._failure
        if not failure:
            return None
        claim = self._confirmed(failure)
        self._job.counts.count("tests", self._results.passed + 1, self._results.passed, 0)
        if claim:
            self._job.counts.credit("tests")
            finding = context.finding(claim)
            finding.call.ClearField("args")  # It would be the same text again, which may have 32 MiB.
            self._job.reporter.record(Event(found=finding))
            return RunEnded(verdict=pb.VERDICT_COUNTEREXAMPLE, stop_reason=pb.STOP_REASON_FOUND, answers_checked=True)
        why = failure.doubt.reason if failure.doubt else "it did not fail the same way when it was run again"
        explanation = f"on the test {self._results.failed}, {notes.summary(self._spec, failure)}; but {why}"
        return RunEnded(verdict=pb.VERDICT_INCONCLUSIVE, explanation=messages.text(explanation), answers_checked=True)

    def _confirmed(self, failure: Failure) -> Claim[Failure] | None:
        """The test has already run alone, with the whole limit and its margin. A long one is too slow to shrink."""
        context, trial = self._context, failure.trial
        if failure.doubt or failure.resource:
            return None if failure.doubt else Claim(failure)
        if len(trial.request) > _LONGEST_SHRUNK:
            again = context.pair.replay([trial.request], margins.seconds_due(self._spec, trial.args), plain_only=True)
            return Claim(failure) if context.judge.examine(trial._replace(actual=again)) else None
        context.budget.start()
        with context.budget.overtime():  # Shrinking has a limit of its own.
            claim = loop.investigate(ProgramTarget(context, None, lambda _: None), failure)
        context.budget.stop()
        return claim

    def _judge(self, test: Test) -> Failure | None:
        pair, judge, text = self._context.pair, self._context.judge, self._input_of(test)
        if len(text) <= package_inputs.SMALL:
            self._small.append((test, text))
        else:
            self._large_commands.add((test.generator, test.seeded_arguments))
        request, seconds = pair.encode((text,)), margins.seconds_due(self._spec, (text,))
        actual, expected = pair.replay([request], seconds, plain_only=True), None
        if isinstance(actual, Fault) and actual.name.startswith(outcomes.INTERACTOR):
            raise _Unjudged(str(actual))
        is_answered = test.answer is not None and not self._spec.calling.is_interactive
        if self._reference and (gave_out(actual) or not is_answered):
            expected = self._ask_reference(request, seconds, actual)
        elif is_answer(actual) and not (is_answered or self._spec.calling.is_interactive):
            raise _Moot("there is no answer and no reference")
        judge.hold_to({request: test.answer} if is_answered else {})
        if actual == expected or self._checker_accepts(text, actual, test.answer if is_answered else expected):
            return None
        failure = judge.examine(Trial((text,), request, actual, expected))
        if failure and failure.standing == Standing.NOTE and failure.doubt:
            raise _Moot(failure.doubt.reason)
        if not (failure or is_answer(actual)):
            raise _Moot("the validator rejects the input")
        return failure

    def _checker_accepts(self, text: str, actual: RawOutcome, known: str | RawOutcome | None) -> bool:
        """The judge takes a checker that cannot tell for one that accepts, but that is no test passed."""
        checkers = self._context.judge.opinions.checkers
        if not (checkers and known is not None and isinstance(given := outcomes.read(actual), Answer)):
            return False
        right = Answer(known) if isinstance(known, str) else outcomes.read(known)
        if not isinstance(right, Answer) or not differ(self._spec, right.value, given.value):
            return True
        if (verdict := checkers[0].accepts((text,), given.value, right.value)) is None:
            raise _Unjudged("the checker failed")
        return verdict

    def _ask_reference(self, request: bytes, seconds: float, actual: RawOutcome) -> RawOutcome:
        assert self._reference
        is_the_same = self._reference.code.target.file.text == self._spec.solution.file.text
        expected = actual if is_the_same else next(self._reference.submit([request], seconds))
        if not is_answer(expected):
            raise _Unjudged(f"the reference fails: {outcomes.read(expected)}")
        return expected

    def _input_of(self, test: Test) -> str:
        if not test.generator:
            return test.input
        [ended] = self._generators[test.generator].run([user_programs.Job(arguments=test.arguments)])
        if not isinstance(ended, Exit) or ended.status:
            how = f"exited with code {ended.status}" if isinstance(ended, Exit) else user_programs.described(ended)
            raise _Unjudged(f"the generator {test.generator} failed: {how}")
        return ended.stdout

    def _is_legal(self, text: str) -> bool:
        return bool(self._context.judge.legality.by_the_validator((text,)))


def _as_text(problem: Problem) -> Problem:
    """The same problem with its input as one text, and with no model, research or generator to prepare again."""
    submission = problem.submission._replace(
        is_opaque=True, generator=None, requirements=(), reference_requirements=(), legal_inputs=()
    )
    request = StartRunRequest(attack=Attack(research=False), seed=problem.request.seed, no_model=True)
    spec = replace(understand(submission), remarks=())
    return problem._replace(request=request, submission=submission, spec=spec, model=None)
