"""All that comes before the search: research, a model's reading and its oracle, asked for side by side."""

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, NamedTuple

from counterexample.errors import CounterexampleError
from counterexample.traps import TrapCall, find_calls
from counterexample.v1.events_pb2 import STEP_RESEARCHING, Event
from counterexample.v1.models_pb2 import Fact, ModelCall
from counterexample.v1.research_pb2 import TopicResult
from counterexample_orchestrator.engine.programs import notes
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.jobs.attack import research
from counterexample_orchestrator.jobs.providers import Providers
from counterexample_orchestrator.models.provider import Caller, Provider
from counterexample_orchestrator.oracles.legality import Validator
from counterexample_orchestrator.reporting.reporter import Reporter
from counterexample_orchestrator.runs.background import in_background, result_of
from counterexample_orchestrator.runs.budget import Budget, OutOfTime
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.spec import Spec, is_function_validator
from counterexample_orchestrator.statement import quotes
from counterexample_orchestrator.statement.submission import Submission

if TYPE_CHECKING:  # they load pydantic
    from counterexample_orchestrator.jobs.attack.model_steps import ModelSteps
    from counterexample_orchestrator.oracles.model_programs import ModelProgramLoader
    from counterexample_orchestrator.oracles.prompts import Prompts
    from counterexample_orchestrator.oracles.second_opinions import SecondOpinions

_FEW_INPUTS = 5000
_LONGEST_FOR_TRAPS = 100_000  # characters; a megabyte of calls would take seconds


class ModelOptions(NamedTuple):
    """The outside help that one attack asked for."""

    submission: Submission
    providers: Providers
    # Both are set, or neither.
    provider: Provider | None = None
    prompts: "Prompts | None" = None
    research: bool | None = None
    designs_inputs: bool = True
    skips_examples: bool = False
    fixes: bool = True
    solution_bytes: bytes = b""  # as saved, for the fix to keep its encoding
    repair_tier: str = ""
    is_replayed: bool = False


class Prepared(NamedTuple):
    spec: Spec
    opinions: "SecondOpinions | None" = None
    model_steps: "ModelSteps | None" = None
    validator: Validator | None = None


class Preparation(NamedTuple):
    options: ModelOptions
    parsed: Spec  # without a model
    caller: Caller
    budget: Budget
    reporter: Reporter
    recall: Callable[[str], ModelCall | None]

    def carry_out(self, backend: Backend, trust_code: bool, stack: ExitStack) -> "Prepared":
        submission, parsed = self.options.submission, self.parsed
        has_function = is_function_validator(submission.validator)
        if not (self.options.provider or submission.checker or has_function):
            return Prepared(self._consult(None))
        from counterexample_orchestrator.oracles import validators
        from counterexample_orchestrator.oracles.model_programs import ModelProgramLoader
        from counterexample_orchestrator.oracles.second_opinions import SecondOpinions

        opinions, loader = (
            SecondOpinions(self.reporter.note),
            ModelProgramLoader(backend, trust_code, self.reporter.watch, stack),
        )
        if submission.checker:
            opinions.checkers, opinions.has_users_checker = [loader.users_checker(submission.checker, parsed)], True
        file = submission.validator if has_function else None
        validator = validators.of_the_user(loader, file, parsed).is_legal if file else None
        model_steps = self._engage(loader, opinions)
        return Prepared(self._consult(model_steps), opinions, model_steps, validator)

    def _consult(self, model_steps: "ModelSteps | None") -> Spec:
        if model_steps and not self.parsed.reference:
            # First, and from the statement alone: a web page must not be able to mislead both oracles.
            model_steps.writer.begin_oracle()
        solution = self.parsed.solution.file
        calls = find_calls(solution.text, solution.language) if len(solution.text) <= _LONGEST_FOR_TRAPS else []
        results = self._research(calls)
        facts = self._facts(results or [], model_steps)
        if not model_steps:
            return self.parsed

        from counterexample_orchestrator.statement.model_reading import Citation, shows_an_example

        reading = model_steps.begin_reading(facts) if facts or _may_learn_more(self.parsed) else None
        if self.options.designs_inputs and not _can_try_every_input(self.parsed):
            probed = calls[: research.MOST_TRAPS] if results is not None else []
            model_steps.begin_designing(facts, [f"{each.trap.api}: {each.trap.inputs}" for each in probed])
        pages = [page for result in results or [] if result.topic.problem for page in result.pages]
        official = {page.url for page in pages if shows_an_example(page.text, self.parsed)}
        cited = [Citation(each.url, each.quote) for each in facts if each.url in official]
        return model_steps.understand(reading, self.options.submission, self.parsed, cited)

    def _engage(self, loader: "ModelProgramLoader", opinions: "SecondOpinions") -> "ModelSteps | None":
        provider, prompts, reporter = self.options.provider, self.options.prompts, self.reporter
        if not (provider and prompts):
            return None
        from counterexample_orchestrator.jobs.attack.model_steps import ModelSteps
        from counterexample_orchestrator.models.asking import Asker
        from counterexample_orchestrator.oracles.writer import OracleWriter

        asker = Asker(provider, self.caller, self.budget, reporter.watch, self.recall)
        return ModelSteps(
            asker, prompts, OracleWriter(asker, prompts, loader, reporter, self.budget, opinions), reporter, self.budget
        )

    def _research(self, calls: Sequence[TrapCall]) -> list[TopicResult] | None:
        """None with research off."""
        asked, providers, reporter = self.options.research, self.options.providers, self.reporter
        leans = research.leans_on_outside_facts(self.options.submission)
        if not (asked or (asked is None and leans and self.options.provider and providers.can_research)):
            if asked is None and (calls or (leans and self.options.provider)):
                reporter.suggest(notes.try_research(calls, providers.can_research))
            return None
        if not providers.can_research:
            reporter.note("No research was done: set TAVILY_API_KEY where the services run.")
            return []
        if not (wanted := research.topics(self.options.submission, calls)):
            reporter.note("No research was done: there is no --problem to look up, and no call with a known trap.")
            return []
        reporter.step(STEP_RESEARCHING)
        try:
            pending = in_background(lambda: providers.researcher.look_up(wanted, self.caller.account))
            results = result_of(pending, self.budget, reporter.watch)
            problems = list(dict.fromkeys(each.problem for each in results if each.problem))
        except (CounterexampleError, OutOfTime) as error:
            results, problems = [], [str(error) or "the run's time is up"]
        for problem in problems:
            reporter.note(f"Research failed, and the attack went on: {problem}.")
        if not (problems or any(each.pages for each in results)):
            reporter.note("Research found no page.")
        return results

    def _facts(self, results: Sequence[TopicResult], model_steps: "ModelSteps | None") -> list[Fact]:
        facts = model_steps.summarise(results) if model_steps and any(each.pages for each in results) else []
        facts += [
            each
            for each in research.documented_traps(results)
            if not any(other.url == each.url and quotes.overlaps(other.quote, each.quote) for other in facts)
        ]
        if not model_steps and any(each.topic.problem and each.pages for each in results):
            found = (page for each in results if each.topic.problem for page in each.pages if page.quote)
            claim = "This page may give the problem's constraints; with no model they are not enforced."
            facts += [Fact(claim=claim, url=page.url, quote=page.quote) for page in found][:1]
        for fact in facts:
            self.reporter.record(Event(learned=fact))
        return facts


def _may_learn_more(spec: Spec) -> bool:
    """A reading adds nothing to listed constraints that were read whole, where each answer is a truth value."""
    statement, answers = spec.statement, [example.expected for example in spec.examples]
    is_typed = all(parameter.source not in ("guess", "model") for parameter in spec.parameters)
    is_plain = statement.is_read_whole and statement.is_listed and spec.fair.constraints == spec.allowed.constraints
    # The writer of an oracle says whether several answers are right, but nobody does so beside the user's reference.
    kinds = (bool,) if spec.reference else (bool, int)
    return not (is_typed and is_plain and answers and all(type(answer) in kinds for answer in answers))


def _can_try_every_input(spec: Spec) -> bool:
    return math.prod(map(domains.count, spec.allowed.domains)) <= _FEW_INPUTS
