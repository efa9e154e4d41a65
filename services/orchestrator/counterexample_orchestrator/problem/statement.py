"""Finding the constraints in a statement, line by line."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from counterexample_orchestrator.problem import domains, prose
from counterexample_orchestrator.problem.constraints import Constraint
from counterexample_orchestrator.problem.domains import Domain
from counterexample_orchestrator.problem.notation import NotUnderstood, Translator
from counterexample_orchestrator.problem.phrases import descriptions, renaming, sections, sentences
from counterexample_orchestrator.problem.phrases.context import Context
from counterexample_orchestrator.problem.phrases.definitions import Definitions
from counterexample_orchestrator.problem.phrases.powers import Powers
from counterexample_orchestrator.problem.phrases.sections import INEQUALITY, Line

MAX_CONSTRAINTS = 200

_SIDE = r"-?[\w.*()\[\]]++(?: ?[-+*] ?[\w.*()\[\]]++)*+"
_BOUND = re.compile(rf"-?\d[\d* +-]*+<=?[^<>=]++<=? ?{_SIDE}")
_INLINE = re.compile(r"\(((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+)\)|\b(?:where|with|assume(?: that)?|such that) ")
_PROMISE = re.compile(
    r"\b(?:(?:may|can) (?:safely )?assume|assume that|guaranteed?|always (?:exists?|valid)"
    r"|(?:is|are) generated (?:such|so|in such a way) that)\b",
    re.I,
)
_RESTRICTS = re.compile(
    r"(?i)\b(?:exactly|at (?:least|most)|distinct|no two|never|(?:each|every) (?:character|cell) is)\b"
)
_CONDITIONAL = re.compile(r"\b(?:if|when|whether|unless|otherwise|else)\b", re.I)
_SPEAKS_OF_NEGATIVES = re.compile(r"(?<!non-)(?<!non )\bnegative|less than (?:0|zero)|<=? ?0\b", re.I)
_NUMBER_OF_TESTS = re.compile(r"(?i)\d+ ?<=? ?[tq] ?<=? ?[\d*+ ]+")
_INTRODUCES_INPUT = re.compile(r"(?i)\b(?:given|takes?|accepts?|receives?|inputs?|you have|there (?:is|are))\b")
_AFTER_THE_PROBLEM = re.compile(r"example|sample|explanation|output|follow|hint|scoring|subtask")
_NOT_A_PARAMETER = re.compile(r"(?i)\b(?:height|depth|answers?|results?|call(?:s|ed|ing)?|operations?)\b")
_PLAIN_WORDS = frozenset(("len", "abs", "sum", "min", "max", "i", "j"))


class Reading(NamedTuple):
    constraints: list[Constraint]
    not_understood: list[str]
    remarks: tuple[str, ...] = ()


def read(statement: str, types: dict[str, Domain], examples_allow: Callable[[str], bool]) -> Reading:
    """`examples_allow` tells whether an expression holds for every example; words that fail it were misread."""
    lines = list(sections.lines(statement))
    formulas = " ".join(line.text for line in lines if line.listed)
    to_code = dict(zip(renaming.statement_names(statement, list(types), formulas), types, strict=True))
    reader = _Reader(
        statement,
        lines,
        {name: types[own] for name, own in to_code.items()},
        cache(lambda expression: examples_allow(renaming.rename(expression, to_code))),
    )
    reader.read()
    constraints = [
        Constraint(renaming.rename(expression, to_code), "statement", quote) for expression, quote in reader.found
    ]
    return Reading(constraints, reader.not_understood, reader.powers.remarks())


class _Reader:
    def __init__(
        self, statement: str, lines: list[Line], types: dict[str, Domain], examples_allow: Callable[[str], bool]
    ) -> None:
        self.found: dict[tuple[str, str], None] = {}  # each expression with its quote, in order
        self.not_understood: list[str] = []
        self._lines, self._types, self._allows = lines, types, examples_allow
        self._context = Context(Translator(types), " ".join(line.text for line in lines), examples_allow)
        self._names = self._context.names
        # Where constraints have a section of their own, the rest of the text is read less generously.
        self._is_formal = any(
            line.listed or (line.section.startswith("input") and INEQUALITY.search(line.text)) for line in lines
        )
        self.powers = Powers(statement, self._is_size, self._names.knows)

    def read(self) -> None:
        running_text = list(sections.sentences([line for line in self._lines if not line.listed]))
        definitions = Definitions(self._context.translator, self._allows)
        definitions.learn(self._lines, running_text)
        for line in self._lines:
            if len(self.found) + len(self.not_understood) > 10 * MAX_CONSTRAINTS:
                return  # the caller refuses it
            self._add(definitions.implied.pop(line.quote, ()), line)
            if line.quote not in definitions.spent:
                (self._listed if line.listed else self._bare_formula)(line)
        for sentence in running_text:
            self._add(definitions.implied.pop(sentence.quote, ()), sentence)
            self._sentence(sentence)
        if not _SPEAKS_OF_NEGATIVES.search(self._context.statement):
            self._counts(running_text)

    def _is_size(self, name: str) -> bool:
        return name in self._names.sizes or domains.is_numeric(self._types.get(name))

    def _add(self, found: Iterable[str], line: Line) -> None:
        self.found |= {(expression, line.quote): None for expression in found}

    def _add_allowed(self, found: Iterable[str], line: Line) -> None:
        found = list(filter(self._allows, found))
        self._add(found, line)
        if any("**" in each for each in found):
            self.powers.note(line.text)

    def _whole(self, text: str, line: Line, *, outranks_examples: bool = False) -> bool:
        """Takes all that `text` says, if all of it is understood."""
        restored = self.powers.restore(text)
        readings: list[list[str]] = []
        for reading in [] if self.powers.is_ambiguous(text) else dict.fromkeys((restored, text)):
            with suppress(NotUnderstood):
                readings.append(sentences.read(reading, self._context))
                if all(map(self._allows, readings[-1])):
                    self._add(readings[-1], line)
                    self.powers.note(text if reading == restored else "")
                    return True
        # Only where nothing was guessed is it the example that is wrong.
        is_plain = restored == text and set(re.findall(r"[A-Za-z_]\w*", text)) <= _PLAIN_WORDS | self._types.keys()
        if readings and outranks_examples and is_plain:
            self._add(readings[0], line)
            return True
        self._add_allowed(readings[0] if readings and line.listed else (), line)
        return False

    def _listed(self, line: Line) -> None:
        if not self._whole(line.text, line, outranks_examples=True):
            self.not_understood.append(line.quote)
            text = self.powers.restore(line.text)
            self._add_allowed(sentences.readable_parts(text, self._context), line)
            if not _NOT_A_PARAMETER.search(text):
                self._add_allowed(prose.read(text, self._types, is_constraint=True), line)
            self._inline(line)

    def _bare_formula(self, line: Line) -> None:
        """Outside a list of constraints, a bare formula may be a case of the answer's definition."""
        if INEQUALITY.search(line.text) or re.match(r"[^=]*len\([^=]*==", line.text):
            is_bound = bool(_BOUND.fullmatch(line.text))
            if not self._whole(line.text, line, outranks_examples=is_bound) and is_bound:
                self.not_understood.append(line.quote)

    def _sentence(self, sentence: Line) -> None:
        is_about_input = sentence.section.startswith("input")
        is_promise = bool(_PROMISE.search(sentence.quote))
        if (is_promise or is_about_input) and self._whole(sentence.text, sentence):
            return
        if self._is_formal and _AFTER_THE_PROBLEM.match(sentence.section) and not is_promise:
            return
        unread = self._inline(sentence)
        text, before, is_contradicted = self.powers.restore(sentence.text), len(self.found), False
        if not self._is_formal or is_about_input or is_promise or _INTRODUCES_INPUT.search(text):
            said = prose.read(text, self._types, is_constraint=False)
            self._add_allowed(said, sentence)
            is_contradicted = self._is_formal and not all(self._order_holds(each, sentence) for each in said)
        self._add_allowed(descriptions.read(text, self._context), sentence)
        unread |= len(self.found) == before and bool(_RESTRICTS.search(text)) and not re.search(r"\blines?\b", text)
        if is_promise or is_contradicted or (is_about_input and unread):
            self.not_understood.append(sentence.quote)

    def _order_holds(self, expression: str, sentence: Line) -> bool:
        """Where the examples are not sorted as a whole, their "first m elements" may be."""
        if not expression.startswith("is_sorted(") or self._allows(expression):
            return True
        counts = re.findall(r"\bfirst (\w+) (?:elements|items|values|entries)\b", self._context.statement)
        prefixes = list(
            filter(self._allows, (f"{expression[:-1]}[:{each}])" for each in counts[:5] if each in self._types))
        )
        self._add(prefixes[:1], sentence)
        return bool(prefixes)

    def _inline(self, line: Line) -> bool:
        """Takes the bounds inside a sentence. Returns whether any was not understood."""
        unread = False
        for formula in _inline_formulas(line):
            is_test_count = _NUMBER_OF_TESTS.fullmatch(formula) and re.search(r"(?i)\btest", line.text)
            if is_test_count and not self._names.knows(formula.split("<")[1].strip("= ")):
                continue  # it belongs to the input's format
            if not self._whole(formula, line):
                unread = True
                self._add_allowed(sentences.readable_parts(self.powers.restore(formula), self._context), line)
        return unread

    def _counts(self, running_text: list[Line]) -> None:
        bounded = " ".join(expression for expression, _ in self.found)
        unbounded = {n: each for n, each in self._types.items() if not re.search(rf"<=? {n}\b|\b{n} >", bounded)}
        for sentence in running_text if unbounded else ():
            found = list(filter(self._allows, prose.counts(sentence.text, unbounded)))
            self._add(found, sentence)
            unbounded = {name: each for name, each in unbounded.items() if f"{name} >= 0" not in found}


def _inline_formulas(line: Line) -> Iterator[str]:
    for inline in _INLINE.finditer(line.text) if re.search(r"[<>]|!=", line.text) else ():
        formula = inline[1] if inline[1] is not None else line.text[inline.end() :]
        is_formula = re.search(r"[<>]|!=", formula) and (inline[1] or not re.search(r"\([^()]*[<>]", formula))
        if is_formula and not _CONDITIONAL.search(line.text, 0, inline.start()):
            yield re.split(r"(?<!\.)\. |, (?:return|find)\b", formula)[0].strip().rstrip(".")
