"""A model's part in one attack. It proposes; nothing that it says is used before it has been checked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from counterexample.remedies import Remedy
from counterexample.v1 import events_pb2
from counterexample.v1.events_pb2 import Event
from counterexample.v1.models_pb2 import Fact
from counterexample.v1.report_pb2 import Finding
from counterexample.v1.research_pb2 import TopicResult
from counterexample_orchestrator.jobs.context import JobContext
from counterexample_orchestrator.models import replies, steps
from counterexample_orchestrator.models.asking import Dialogue
from counterexample_orchestrator.models.provider import NoAnswer
from counterexample_orchestrator.models.replay import MissingRecording
from counterexample_orchestrator.models.replies import Flawed
from counterexample_orchestrator.oracles.prompts import Prompts
from counterexample_orchestrator.oracles.second_opinions import SecondOpinions
from counterexample_orchestrator.oracles.writer import OracleWriter
from counterexample_orchestrator.reporting import messages
from counterexample_orchestrator.search.families.designed import Designed, TooLarge, Unusable
from counterexample_orchestrator.search.lanes import Stream
from counterexample_orchestrator.spec.generators import MAX_GENERATORS, Generator, first_error
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args
from counterexample_orchestrator.statement import model_reading, quotes
from counterexample_orchestrator.statement.submission import Submission
from counterexample_orchestrator.statement.understanding import Supplement, understand

_MOST_FACTS = 10
_LONGEST_SENTENCE = 400
_MOST_FLAWS_QUOTED = 5
_STEPS_WHEN_SMALL = 20_000
_SENTENCE_BREAK = re.compile(r"(?<![A-Z])(?<!\..)(?<!vs)[.!?] +[A-Z][a-z]")


class _Fact(model_reading.Part):
    claim: str
    url: str
    quote: str


class _Facts(model_reading.Part):
    facts: list[_Fact]


class _Explanation(model_reading.Part):
    cause: str
    effect: str


class _Generators(BaseModel):
    generators: list[Any]  # each is validated alone, so that a bad one does not void the others


class _Sifted(NamedTuple):
    small: list[tuple[Stream, Args]]
    large: list[Designed]  # not yet tested
    dropped: list[str]


class ModelSteps:
    def __init__(self, prompts: Prompts, writer: OracleWriter, opinions: SecondOpinions, job: JobContext) -> None:
        self.prompts = prompts
        self.writer = writer
        self.opinions = opinions
        self.asker = writer.asker
        self._budget = job.budget
        self._reporter = job.reporter
        self._explaining: Dialogue | None = None
        self._designing: Dialogue | None = None
        self._families: list[tuple[Stream, Args]] = []
        self._more_families: Iterator[tuple[Stream, Args]] | None = None

    def summarise(self, results: Sequence[TopicResult]) -> list[Fact]:
        """Returns the facts whose quotes are in their pages."""
        pages = [page for result in results for page in result.pages]

        def check(reply: str) -> list[Fact]:
            proposed = replies.parse_json(reply, _Facts).facts[:_MOST_FACTS]
            facts = [
                Fact(claim=_one_line(fact.claim), url=fact.url, quote=_one_line(fact.quote))
                for fact in proposed
                if any(page.url == fact.url and quotes.is_in(fact.quote, page.text) for page in pages)
            ]
            if proposed and not facts:
                raise Flawed("no quote is in the page at its url")
            return facts

        prompt, form = self.prompts.research(results), replies.strict_json(_Facts)
        try:
            return self.asker.open(steps.RESEARCH, self.prompts.problem_and_solution, prompt, form).conclude(check)
        except NoAnswer as error:
            self._reporter.note(f"The pages that research found were not summarised: {error}.")
            return []

    def begin_reading(self, facts: Sequence[Fact]) -> Dialogue:
        prompt, form = self.prompts.understanding(facts), replies.strict_json(model_reading.Reading)
        return self.asker.open(steps.UNDERSTAND, self.prompts.problem, prompt, form)

    def begin_designing(self, facts: Sequence[Fact], hazards: Sequence[str]) -> None:
        if self.asker.calls_left > 1:  # the last call is kept for the second oracle, without which nothing is claimed
            prompt = self.prompts.generators(facts, hazards)
            self._designing = self.asker.open(steps.GENERATORS, self.prompts.problem, prompt, replies.ANY_JSON)
        else:
            self._reporter.note(f"No model designed inputs, for lack of calls; {Remedy.MORE_MODEL_CALLS}.")

    def understand(
        self, dialogue: Dialogue | None, submission: Submission, parsed: Spec, cited: Sequence[model_reading.Citation]
    ) -> Spec:
        """Returns the spec with what the model read, and with its oracle.

        Raises InvalidInput if a type is still unknown.
        """
        best: model_reading.Checked | None = None
        unread_because = ""

        def check(reply: str) -> None:
            nonlocal best
            proposed = replies.parse_json(reply, model_reading.Reading)
            checked = model_reading.check(proposed, submission, parsed, self.prompts.statement, cited)
            best = best if best and len(best.flaws) < len(checked.flaws) else checked
            if checked.flaws:
                raise Flawed("; ".join(checked.flaws[:_MOST_FLAWS_QUOTED]))

        self._reporter.step(events_pb2.STEP_UNDERSTANDING)
        try:
            if dialogue:
                dialogue.conclude(check)
        except NoAnswer as error:
            for flaw in best.flaws[:_MOST_FLAWS_QUOTED] if best else ():
                self._reporter.note(f"Part of the model's reading was dropped, {flaw}.")
            if not best:
                self._reporter.setback("The statement was read without a model", str(error))
                unread_because = str(error)
        supplement = best.supplement if best else Supplement()
        cautious = understand(submission, supplement._replace(coincidences=()))
        self._reporter.record(Event(understood=messages.spec_message(cautious)))
        spec = self.opinions.equip(cautious, unread_because)
        # An assumption is lifted only where oracles that check their input stand behind the reading.
        if spec.oracle_is_proposed and supplement.coincidences:
            spec = replace(understand(submission, supplement), reference=spec.reference, oracle_is_proposed=True)
            self._reporter.record(Event(understood=messages.spec_message(spec)))
        return spec

    def generators(self, spec: Spec, seed: int) -> Iterator[tuple[Stream, Args]]:
        """Yields the model's generators, which are asked for once, however many searches use them."""
        self._more_families = self._more_families or self._vetted_generators(spec, seed)
        yield from list(self._families)
        for family in self._more_families:
            self._families.append(family)
            yield family

    def _vetted_generators(self, spec: Spec, seed: int) -> Iterator[tuple[Stream, Args]]:
        """Yields each generator that makes valid inputs with one of those, the small first, and notes the others."""
        if not (dialogue := self._designing):
            return

        sifted = _Sifted([], [], [])

        def check(reply: str) -> None:
            nonlocal sifted
            sifted = _sift(replies.parse_json(reply, _Generators).generators[:MAX_GENERATORS], spec, seed)
            kept = len(sifted.small) + len(sifted.large)
            if kept <= len(sifted.dropped) and not (kept and dialogue.is_last_attempt):
                raise Flawed("; ".join(sifted.dropped[:_MOST_FLAWS_QUOTED]) or "it has no generator")

        interrupted = self._reporter.step(events_pb2.STEP_DESIGNING_INPUTS)
        try:
            with self._budget.paused():
                dialogue.conclude(check)
        except (NoAnswer, MissingRecording) as error:
            # With no correction to be had, the generators that did work still serve.
            if not (sifted.small or sifted.large):
                self._reporter.setback("No model designed inputs", str(error))
                sifted.dropped.clear()
        small, large, dropped = sifted
        for reason in dropped:
            self._reporter.note(f"The model's generator {reason}.")
        self._reporter.step(interrupted)
        yield from small
        for family in large:  # one at a time, since each takes about a second to test
            try:
                with self._budget.paused():
                    sample = family.sample(seed)
            except Unusable as error:
                self._reporter.note(f"The model's generator {family.generator.name!r} was dropped: {error}.")
                self._reporter.watch()
            else:
                yield family.inputs, sample

    def begin_explaining(self, finding: Finding) -> None:
        prompt = self.prompts.explanation(finding, bool(self.opinions.checkers))
        form = replies.strict_json(_Explanation)
        self._explaining = self.asker.open(steps.EXPLAIN, self.prompts.problem_and_solution, prompt, form)

    def explain(self) -> None:
        """Waits for the explanation that was begun and reports it, unless that is done already."""
        dialogue, self._explaining = self._explaining, None
        if not dialogue:
            return

        def check(reply: str) -> str:
            explanation = replies.parse_json(reply, _Explanation)
            sentences = [" ".join(sentence.split()) for sentence in (explanation.cause, explanation.effect)]
            if not all(
                0 < len(sentence) <= _LONGEST_SENTENCE and not _SENTENCE_BREAK.search(sentence)
                for sentence in sentences
            ):
                raise Flawed("the cause and the effect must each be one short sentence")
            return " ".join(sentence if sentence[-1] in ".!?" else f"{sentence}." for sentence in sentences)

        self._reporter.step(events_pb2.STEP_EXPLAINING)
        try:
            self._reporter.record(Event(root_cause=dialogue.conclude(check)))
        except (NoAnswer, MissingRecording) as error:  # the finding stands without it
            self._reporter.setback("The bug was not explained", str(error))


def _sift(proposed: list[Any], spec: Spec, seed: int) -> _Sifted:
    sifted = _Sifted([], [], [])
    for number, given in enumerate(proposed, 1):
        try:
            family = Designed(Generator.model_validate(given), spec)
            sifted.small.append((family.inputs, family.sample(seed, _STEPS_WHEN_SMALL)))
        except ValidationError as error:
            sifted.dropped.append(f"number {number} was dropped: {first_error(error)}")
        except TooLarge:
            sifted.large.append(family)
        except Unusable as error:
            sifted.dropped.append(f"{family.generator.name!r} was dropped: {error}")
    return sifted


def _one_line(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_SENTENCE]
