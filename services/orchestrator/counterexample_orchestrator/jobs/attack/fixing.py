"""An attack's fix: the repair loop, with the examples, each counterexample and the whole attack again as its rules."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import PurePath

from counterexample.errors import InvalidInput
from counterexample.v1.events_pb2 import STEP_REPAIRING, Event
from counterexample_orchestrator import languages
from counterexample_orchestrator.engine.programs import notes, passing, vetting
from counterexample_orchestrator.engine.programs.context import Claim, SearchContext
from counterexample_orchestrator.engine.programs.profiler import Profiler
from counterexample_orchestrator.engine.programs.recheck import Arena, first_to_fail, still_stands, told
from counterexample_orchestrator.engine.programs.search import ProgramSearch
from counterexample_orchestrator.jobs.attack import large_input_check
from counterexample_orchestrator.jobs.attack.model_steps import ModelSteps
from counterexample_orchestrator.jobs.attack.preparation import ModelOptions
from counterexample_orchestrator.languages.choice import choose_solution
from counterexample_orchestrator.models.replay import MissingRecording
from counterexample_orchestrator.oracles.reference import OracleUnreliable
from counterexample_orchestrator.repair import special_cases
from counterexample_orchestrator.repair.loop import Loop
from counterexample_orchestrator.repair.model_patcher import ModelPatcher
from counterexample_orchestrator.repair.rules import FAILED, PASSED, UNDECIDED, Result
from counterexample_orchestrator.repair.workspace import Files, Workspace
from counterexample_orchestrator.runs.evidence import FEWEST_INPUTS_FOR_A_FIX, conclude
from counterexample_orchestrator.search.plan import Plan
from counterexample_orchestrator.spec import files as text_files
from counterexample_orchestrator.spec.signature import PROGRAM, Target
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args

_ATTEMPTS = 4
_HINTS = {
    "timeout": "The answer must come within the time limit at the largest size that the constraints allow.",
    "memory": "The answer must come within the memory limit at the largest size that the constraints allow.",
}


def fix(
    arena: Arena,
    context: SearchContext,
    claim: Claim,
    model_steps: ModelSteps,
    options: ModelOptions,
    seed: int,
    before_attacking: Callable[[], None] = lambda: None,
) -> None:
    reporter, terms = context.reporter, arena.budget.terms
    if not context.pair.oracle:
        reporter.note("No fix was tried: with no oracle, none could be verified.")
        return
    if not arena.budget.has_room_for_a_search:
        reporter.note("No fix was tried: too little time is left to attack one; raise --max-wall-seconds.")
        return
    reporter.step(STEP_REPAIRING)
    name = PurePath(context.spec.solution.file.name)
    path = name.name if name.is_absolute() or ".." in name.parts else name.as_posix()
    workspace = Workspace({path: options.solution_bytes}, path.__eq__, goal=model_steps.prompts.statement)

    def pause() -> None:
        before_attacking()
        reporter.step(STEP_REPAIRING)

    rules = _SolutionRules(arena, context.spec, path, model_steps, options.skips_examples, claim, pause)
    patcher = ModelPatcher(model_steps.asker, arena.run, "solution", model_steps.prompts.problem, options.repair_tier)
    try:
        ending = Loop(workspace, [rules], seed, reporter.record).repair(
            patcher, patcher.most_attempts(terms.max_attempts or _ATTEMPTS)
        )
    except MissingRecording as error:  # the finding stands without it
        reporter.setback("No fix was found", str(error))
        return
    patcher.learn(ending)
    reporter.record(Event(repaired=ending.result))


class _SolutionRules:
    """They share their jails, so they are one Rule with several results."""

    may_flake = False  # each failure is confirmed alone

    def __init__(
        self,
        arena: Arena,
        spec: Spec,
        path: str,
        model_steps: ModelSteps,
        skips_examples: bool,
        first: Claim,
        before_attacking: Callable[[], None],
    ) -> None:
        self._arena = arena
        self._spec = spec
        self._path = path
        self._model_steps = model_steps
        self._skips_examples = skips_examples
        self._claims = [first]
        self._before_attacking = before_attacking

    def check(self, files: Files, seed: int, final: bool) -> list[Result]:
        try:
            module = languages.parse(text_files.decode(self._path, files[self._path]))
            was = self._spec.solution.function
            target = Target(module, was) if was is PROGRAM else choose_solution(module, was.name, None, "")
            spec = replace(self._spec, solution=target)
            with self._arena.aside(spec, self._arena.budget.max_runs) as context:
                examples = vetting.vet_examples(context, self._skips_examples)
                results = [
                    self._examples(context, examples),
                    self._no_special_cases(spec),
                    *self._counterexamples(context),
                ]
                if any(each.status != PASSED for each in results):
                    return [
                        *results,
                        Result("attack", FAILED, evidence="it runs once the others pass", is_summary=True),
                    ]
                return [*results, *self._attack(context, examples, seed)] if final else results
        except MissingRecording:  # no fault of the patch
            raise
        except InvalidInput as error:
            return [Result("examples", FAILED, evidence=str(error))]
        except OracleUnreliable as error:
            return [Result("attack", UNDECIDED, evidence=str(error))]

    def _examples(self, context: SearchContext, examples: list[Args]) -> Result:
        runnable = [args for args in examples if context.pair.encode(args) not in context.counts.barred]
        return self._result("examples", context, first_to_fail(context, runnable))

    def _no_special_cases(self, spec: Spec) -> Result:
        sign = special_cases.find(
            self._spec.solution.file.text,
            spec.solution.file.text,
            [claim.failure.args for claim in self._claims],
            self._model_steps.prompts.statement,
            was_about_size=any(claim.failure.resource for claim in self._claims),
        )
        return Result("no_special_cases", FAILED if sign else PASSED, evidence=sign)

    def _counterexamples(self, context: SearchContext) -> Iterator[Result]:
        for number, claim in enumerate(self._claims, 1):
            yield self._result(f"counterexample_{number}", context, still_stands(context, claim))

    def _attack(self, context: SearchContext, examples: list[Args], seed: int) -> list[Result]:
        self._before_attacking()
        awaited = list(self._model_steps.generators(self._spec, seed))
        opinions = self._model_steps.writer.opinions
        opinions.undecided = None
        context.budget.start()
        designed, generated = vetting.vet_generators(context, seed), self._arena.generated()
        with Profiler(self._arena.backend, context) as profiler:
            search = ProgramSearch(
                context, Plan(context.spec, examples, seed, designed, awaited, (), generated, profiler.probes), profiler
            )
            context.budget.runs_on = lambda: (
                not search.has_tried_every_family or context.counts.inputs < FEWEST_INPUTS_FOR_A_FIX
            )
            stop = search.run()
        context.budget.stop()
        if search.claim:
            self._claims.append(search.claim)
            found = self._result(f"counterexample_{len(self._claims)}", context, search.claim)
            return [found, found._replace(id="attack", is_summary=True, failing_input=b"")]
        if change := self._changed_answer(context, search):
            return [change]
        work = passing.work_of(context, search, stop, FEWEST_INPUTS_FOR_A_FIX)
        if search.suspect:
            work = replace(work, unsettled_failures=[notes.doubted(context.spec, search.suspect).rstrip(".")])
        elif opinions.undecided:
            work = replace(work, omissions=[opinions.undecided[1]])
        elif work.counts[0].is_enough and not (search.has_tried_every_family or search.has_run_every_input):
            work = replace(work, omissions=[f"the re-attack skipped a family of inputs; {work.counts[0].remedy}"])
        if not (conclusion := conclude(work)).is_pass:
            return [Result("attack", UNDECIDED, evidence=conclusion.reason)]
        unchecked = "; on those too large for the oracle, no answer was checked" if search.unchecked else ""
        return [Result("attack", PASSED, evidence=f"it survived {context.counts.inputs:,} inputs{unchecked}")]

    def _changed_answer(self, context: SearchContext, search: ProgramSearch) -> Result | None:
        if not (search.unchecked and all(claim.failure.resource for claim in self._claims)):
            return None
        with self._arena.aside(replace(self._spec, reference=None), 1) as original:
            if not (change := large_input_check.changed_answer(context, original, search.unchecked)):
                return None
        was, now = map(context.spec.value_text, (change.original, change.patched))
        evidence = f"the original gives {was}, and the patched code {now}"
        return Result("attack", FAILED, context.spec.call_text(change.args), evidence)

    def _result(self, name: str, context: SearchContext, claim: Claim | None) -> Result:
        if not claim:
            return Result(name, PASSED)
        failure = claim.failure
        return Result(
            name, FAILED, *told(context, claim), _HINTS.get(failure.kind, ""), failing_input=failure.trial.request
        )
