"""Accounting for every sentence of a statement: it is enforced, it restricts nothing, or it is unread."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from counterexample.errors import InvalidInput
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.constraints import Constraint
from counterexample_orchestrator.spec.domains import Domain
from counterexample_orchestrator.spec.understood import ANSWER, Promise, Status
from counterexample_orchestrator.statement.text import (
    clauses,
    phrases,
    query_kinds,
    renaming,
    running_text,
    sentences,
    stated_limits,
    subjects,
)
from counterexample_orchestrator.statement.text.context import Context
from counterexample_orchestrator.statement.text.definitions import Definitions
from counterexample_orchestrator.statement.text.formulas import NotUnderstood
from counterexample_orchestrator.statement.text.powers import Powers
from counterexample_orchestrator.statement.text.preconditions import Preconditions
from counterexample_orchestrator.statement.text.sentences import Sentence
from counterexample_orchestrator.statement.text.symbols import Symbols

MAX_CONSTRAINTS = 200

_PLAIN_WORDS = frozenset(("len", "abs", "sum", "min", "max", "i", "j"))
_BOUND = re.compile(r"-?\d[\d* +-]*+<=?[^<>=]++<=? ?[-\w.*()\[\] +]+")


class Names(NamedTuple):
    """What the statement may speak of."""

    types: dict[str, Domain]
    # For a class, the parameters of each method.
    methods: Mapping[str, Sequence[str]] = {}
    # These three are for a program. The first gives the fields of each list of rows.
    rows: Mapping[str, Sequence[str]] = {}
    sizes: Mapping[str, str] = {}
    first_indices: Mapping[str, int] | None = None
    # The first tokens that tell its kinds of query apart.
    kinds_of_query: Collection[int | str] = ()
    # A kind of query has a variable with the name of one of those fields.
    queries_share_fields: bool = False


class Reading(NamedTuple):
    constraints: list[Constraint]
    # Every sentence, by its own words.
    sentences: dict[str, Status]
    promises: list[Promise]
    remarks: tuple[str, ...] = ()
    # It has a list of constraints, or is a program's.
    is_formal: bool = False
    # Every constraint comes from such a list.
    is_listed: bool = False

    @property
    def unread(self) -> list[str]:
        return [quote for quote, status in self.sentences.items() if status == "unread"]


def read(statement: str, names: Names, examples_allow: Callable[[str], bool], *, is_aside: bool = False) -> Reading:
    """`examples_allow` tells whether an expression holds for every example; words that fail it were misread.

    An aside is a docstring beside a statement. It describes the solution, so only its promises can be unread.
    """
    found = sentences.split(statement)
    listed = " ".join(sentence.text for sentence in found if sentence.part == "constraints")
    to_code = dict(zip(renaming.statement_names(statement, list(names.types), listed), names.types, strict=True))
    symbols = Symbols({name: names.types[own] for name, own in to_code.items()}, first_indices=names.first_indices)
    symbols.sizes |= names.sizes
    for owner, fields in names.rows.items():
        symbols.add_fields(owner, list(fields))
    allows = cache(lambda expression: examples_allow(renaming.rename(expression, to_code)))
    text = " ".join(sentence.text for sentence in found if sentence.part != "explanation")
    reader = _Reader(statement, found, Context(symbols, text, allows, names.methods), names.kinds_of_query)
    reader.read(heeds_cues=not is_aside)
    constraints = [
        Constraint(renaming.rename(expression, to_code), "statement", quote)
        for expression, quote in reader.found
        if ANSWER not in expression
    ]
    if names.queries_share_fields:  # What is said of an edge's u is then said of a query's u too.
        again = read(statement, names._replace(rows={}, queries_share_fields=False), examples_allow, is_aside=is_aside)
        constraints += [found for found in again.constraints if found not in constraints and allows(found.expression)]
    promises = [Promise(expression, quote) for expression, quote in reader.found if ANSWER in expression]
    items = {sentence.quote for sentence in found if sentence.part == "constraints"}
    is_listed = bool(items) and all(quote in items for _, quote in reader.found)
    return Reading(
        constraints, reader.statuses, promises, reader.powers.remarks(), reader.style != "informal", is_listed
    )


class _Reader:
    def __init__(self, statement: str, found: list[Sentence], context: Context, kinds: Collection[int | str]) -> None:
        self.found: dict[tuple[str, str], None] = {}  # each expression with its quote, in order
        self.statuses: dict[str, Status] = {}
        self.powers = Powers(statement, self._is_size, context.symbols.knows)
        self._sentences, self._context = found, context
        self._kinds = kinds
        # These were named last by a line such as "For a query of the first kind:".
        self._kinds_above: tuple[int, ...] = ()
        self._definitions = Definitions(context)
        self._preconditions = Preconditions(found, context, kinds)
        self._has_list = any(sentence.part == "constraints" for sentence in found)
        is_program = context.symbols.first_indices is not None
        # An author who lists constraints leaves fewer of them to the story, and a contest's leaves hardly any.
        self.style = "contest" if is_program else "listed" if self._has_list else "informal"

    def read(self, *, heeds_cues: bool) -> None:
        self._definitions.learn(self._sentences)
        unexplained: dict[Sentence, str] = {}
        for previous, sentence in zip([None, *self._sentences], self._sentences, strict=False):
            if len(self.found) > 10 * MAX_CONSTRAINTS:
                raise InvalidInput(f"the statement has more than {MAX_CONSTRAINTS} constraints")
            self._add(self._definitions.implied.get(sentence, ()), sentence)
            is_read = True
            if previous and self._restates(previous, sentence):
                self.statuses[previous.quote] = "restricts_nothing"
            elif self._is_listed(sentence):
                is_read = sentence in self._definitions.spent or self._listed(sentence)
            elif promise := self._promise(sentence):
                is_read = self._constraint(promise["said"], sentence)
                unexplained[sentence] = self._running_text(sentence, sentence.text[: promise.start()])
            elif sentence.part in ("story", "input") and not self._sets_the_task(sentence):
                unexplained[sentence] = self._running_text(sentence, sentence.text)
            self.statuses[sentence.quote] = "restricts_nothing" if is_read else "unread"
        for _, quote in self.found:
            self.statuses[quote] = "unread" if self.statuses[quote] == "unread" else "enforced"
        for sentence, words in unexplained.items():
            if heeds_cues and self._has_cue(sentence, words):
                self.statuses[sentence.quote] = "unread"

    def _restates(self, previous: Sentence, sentence: Sentence) -> bool:
        """ "That is, ..." stands for the sentence before it, if that was unread and this is read whole."""
        said = re.fullmatch(rf"(?i){phrases.word('restating').pattern},? (.+)", sentence.text)
        if not said or self.statuses[previous.quote] != "unread" or sentence.part != "constraints":
            return False
        before = len(self.found)
        return self._constraint(said[1], sentence) and len(self.found) > before

    def _listed(self, sentence: Sentence) -> bool:
        kinds, rest = query_kinds.split(sentence.text, self._kinds)
        if not rest:
            self._kinds_above = kinds
            return True
        if kinds and self._of_kinds(kinds, rest, sentence):
            return True
        # Where such a line's items end is not known, so each is taken for every kind if the examples allow that.
        return self._constraint(sentence.text, sentence) or self._of_kinds(self._kinds_above, rest, sentence)

    def _of_kinds(self, kinds: tuple[int, ...], text: str, sentence: Sentence) -> bool:
        mark = partial(query_kinds.marked, kinds)
        context = self._context._replace(examples_allow=lambda found: self._context.examples_allow(mark(found)))
        with suppress(NotUnderstood):
            if kinds and context.allows(found := clauses.read(self.powers.restore(text), context)):
                self._add(map(mark, found), sentence)
                return True
        return False

    def _is_listed(self, sentence: Sentence) -> bool:
        if re.match(r"(?i)print\b|for (?:the |each )?quer(?:y|ies) (?:of (?:the )?)?type[^<>=]*$", sentence.text):
            return False
        if sentence.part == "constraints" or (sentence.lead and phrases.word("promise").search(sentence.lead)):
            return sentence.part != "explanation" and not self._is_harmless(sentence.lead)
        lists_properties = re.search(r"\b(?:following|these) (?:\w+ )?properties\b", sentence.lead)
        if lists_properties and sentence.part == "story" and self._leads_to_the_input(sentence.lead):
            return True
        # A contest that lists its constraints has only the answer's bounds in its story.
        parts = ("input",) if self.style == "contest" and self._has_list else ("story", "input")
        is_bound = _BOUND.fullmatch(sentence.text.rstrip(".")) and sentence.part in parts
        return bool(is_bound) and not self._sets_the_task(sentence) and not re.search(r"<=? ?[ijk]\b", sentence.text)

    def _sets_the_task(self, sentence: Sentence) -> bool:
        """So does each item under "Return true if:" or "A path is valid when:"."""
        if sentence.part != "story" or sentence.text.startswith("#"):
            return sentence.part == "story"
        if sentence.lead and not self._leads_to_the_input(sentence.lead):
            return True
        # "A list a is sorted." has the form of a definition, but is about the parameter.
        subject = re.match(
            r"An? (?:[\w-]+ ){1,2}(\w+) is (?!.*\b(?:if|when|called|said|defined|considered)\b)", sentence.text
        )
        is_of_a_parameter = subject and subject[1] in self._context.types
        return not is_of_a_parameter and bool(phrases.word("defining").search(sentence.text))

    def _leads_to_the_input(self, lead: str) -> bool:
        is_of_input = phrases.word("introducing").search(lead) or phrases.word("describing").search(lead)
        return bool(is_of_input) and not phrases.word("task").search(lead)

    def _promise(self, sentence: Sentence) -> re.Match[str] | None:
        if re.match(r"(?i)for (?:example|instance)", sentence.text):
            return None
        promise = re.search(rf"(?i){phrases.word('promise').pattern}[,:]? ?(?P<said>.*?)\)?\.?\)?$", sentence.text)
        if not promise or self._is_harmless(sentence.text):
            return None
        is_firm = re.search(r"(?i)guarantee|you (?:may|can)|generated", sentence.text)
        # A contest's story and any explanation say "assume" and "always" of what follows from the constraints.
        is_passing = (self.style == "contest" and sentence.part != "input" and not is_firm) or (
            sentence.part == "explanation" and not (is_firm and self.style == "informal")
        )
        if is_passing or phrases.word("supposing").search(sentence.text[: promise.start()].rpartition(",")[2]):
            return None
        # In "a is guaranteed to be sorted", the words before the promise are its subject.
        is_passive = re.search(r"(?i)(?<!\bit) (?:is|are) (?:also )?guaranteed|\balways\b", sentence.text)
        return re.match(r"(?P<said>.*)", sentence.text) if is_passive else promise

    def _is_harmless(self, text: str) -> bool:
        bare = text.strip("() ").rstrip(".")
        terms = stated_limits.read(text) if re.search(r"(?i)limit|within|error", text) else stated_limits.Terms()
        is_term = any(terms) and re.match(
            r"(?i)\W*(?:time|memory|(?:an? |your |the )?(?:answer|output|result)s?\b)", text
        )
        return bool(is_term) or any(phrase.pattern.fullmatch(bare) for phrase in phrases.rows_for("harmless", bare))

    def _constraint(self, text: str, sentence: Sentence) -> bool:
        """Takes all that `text` says if all of it is understood, and else what its whole clauses say."""
        restored = self.powers.restore(text)
        readings: list[list[str]] = []
        for reading in [] if self.powers.is_ambiguous(text) else dict.fromkeys((restored, text)):
            with suppress(NotUnderstood):
                readings.append(clauses.read(reading, self._context))
                if self._context.allows(readings[-1]):
                    self._add(readings[-1], sentence)
                    self.powers.note(text if reading == restored else "")
                    return True
        with suppress(NotUnderstood):
            if self._context.allows(found := self._preconditions.read(text, sentence)):
                self._add(found, sentence)
                return True
        # Only where nothing was guessed is it the example that is wrong.
        words = set(re.findall(r"[A-Za-z_]\w*", text))
        is_plain = restored == text and words <= _PLAIN_WORDS | self._context.types.keys()
        if readings and is_plain and self.style != "contest":
            self._add(readings[0], sentence)
            return True
        if not text.strip(" .:") or self._is_harmless(text):
            return True
        partly = [*(readings[0] if readings else ()), *clauses.readable_parts(restored, self._context)]
        self._add((expression for expression in partly if self._context.allows([expression])), sentence)
        return False

    def _running_text(self, sentence: Sentence, text: str) -> str:
        if self._is_harmless(text):
            return ""
        result = running_text.read(self.powers.restore(text), self._context, self._place(sentence))
        self._add(result.expressions, sentence)
        if any("**" in expression for expression in result.expressions):
            self.powers.note(text)
        return result.rest

    def _place(self, sentence: Sentence) -> str:
        return "format" if sentence.part == "input" else self.style

    def _has_cue(self, sentence: Sentence, words: str) -> bool:
        """Whether words that were not read may restrict the input, beyond what other sentences have made us enforce."""
        place = self._place(sentence)
        types = self._context.types.values()
        # That `a` is sorted does not cover a sentence about `b`.
        lists = [name for name, domain in self._context.types.items() if isinstance(domain, domains.Sequences)]
        named = {name for name in lists if f"`{name}`" in sentence.quote or (len(name) > 1 and name in words.split())}
        about = (expression for expression, _ in self.found if not named or named & {*re.findall(r"\w+", expression)})
        enforced = " ".join(about)
        enforced += " binary_tree" * any(map(domains.has_nodes, types)) + " class" * bool(self._context.methods)
        if self.style == "contest":  # Its story may speak of trees and permutations that are no part of the input.
            has_graph = subjects.edge_lists(self._context.symbols) or self._context.says(r"\bparent|\bedge")
            enforced += " no_list" * (not lists) + " no_graph" * (not (lists and has_graph))
        # Whatever the input is said to be, as in "given a skew matrix", restricts it unless the word is known not to.
        kinds = phrases.word("kind_of_input").finditer(sentence.text if place != "format" else "")
        if any(word in words for kind in kinds for word in _telling(kind["said"])):
            return True
        return any(
            place in cue.meaning.split()
            and cue.pattern.search(words)
            and not (cue.more and re.search(cue.more[0], enforced))
            for cue in phrases.rows("cues")
        )

    def _is_size(self, name: str) -> bool:
        return name in self._context.symbols.sizes or domains.is_numeric(self._context.types.get(name))

    def _add(self, found: Iterable[str], sentence: Sentence) -> None:
        self.found |= {(expression, sentence.quote): None for expression in found}


def _telling(adjectives: str) -> list[str]:
    """The words that are neither plain nor left to the table of cues."""
    words = re.findall(r"(?<![\w-])[a-z][a-z-]{3,}\b", adjectives)
    plain = phrases.word("plain_kind")
    return [word for word in words if not plain.fullmatch(word)]
