"""What a statement asks for, and answers in the form that rules look at."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from counterexample_orchestrator.oracles.ready_checkers.drawn_output import YES_OR_NO, DrawnOutput
from counterexample_orchestrator.spec import domains, literals
from counterexample_orchestrator.spec.example import UNSTATED
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args, Value
from counterexample_orchestrator.statement.text import phrases, sentences

_CANNOT = (
    r"\b(?:no such|impossible|not possible|cannot|can't|(?:does|do) ?n[o']t exist|there (?:is|are|exists?) no"
    r"|no (?:\w+ ){1,8}(?:exists?|satisf|meets?))"
)
_MARKER = (
    r"\b(?:print|return|output) (?:just |only |the |a |an |single |one |integer |number |string |word |array )*"
    r"""["']?(?P<marker>-1|\[-1(?:, ?-1)?\]|\[\]|empty (?:array|list|string|matrix)|(?-i:No|NO|I[A-Za-z]{9}))(?!\w)"""
)
# With one of these words, a sentence may ask more of an answer than a rule knows.
_RESTRICTS = re.compile(
    r"(?i)\b(?:must|should|shall|(?:needs?|has|have) to|not|cannot|no two|never|only|except|unless|provided|without"
    r"|at (?:most|least)|exactly|forbidden|avoid\w*|adjacent|consecutive|apart|odd|even|lexicograph\w+|closest|earliest"
    r"|(?:small|larg|low|high|great)e(?:r|st)|m(?:in|ax)im\w+|first such|(?:in|de)creasing"
    r"|(?:a|de)scending)\b|n't\b|<|≤"
)
# These say nothing of a right answer's content.
_NEUTRAL = (
    r"\b(?:exactly|only|at least) one (?:valid )?(?:solution|answer)|\b(?:should|must|(?:needs?|has|have) to) "
    r"(?:print|output|return|find|contain)\b|\bif [^,.]*(?:not|no|n't)\b[^,.]*"
)
_INTEGER = re.compile(r"-?\d{1,30}")


class Answers(NamedTuple):
    """An input by its names, an answer to it, and an answer that is known to be right."""

    inputs: dict[str, Value]
    answer: Value
    known: Value
    # For a program, these are the two without a first "Yes" and a count: a list of numbers or words, or one word.
    body: Value
    known_body: Value
    # The variables of the input and of the output, where the answer fits a format that the statement draws.
    variables: dict[str, Value]


class Rule(NamedTuple):
    # It completes "this answer is wrong, since ...". With none, an answer that breaks the rule may still be right.
    complaint: str
    holds: Callable[[Answers], bool]
    # An answer that keeps this rule and all the others is right.
    is_the_whole_task: bool = False
    # The other rules say nothing where the right answer is that there is none.
    is_about_impossible: bool = False


class Task:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.is_program = bool(spec.calling.stdin)
        self.types = {parameter.name: parameter.domain for parameter in spec.parameters}
        self.samples = [
            (example.args, example.expected) for example in spec.examples if example.expected is not UNSTATED
        ]
        self.sentences = [one for one in sentences.split(spec.statement.text) if one.part in ("story", "output")]
        self.output = " ".join(sentence.text for sentence in self.sentences if sentence.part == "output")

    def says(self, pattern: str) -> bool:
        return any(re.search(pattern, sentence.text, re.I) for sentence in self.sentences)

    def asks_only(self, covered: str) -> bool:
        """Says whether nothing restricts an answer beyond the phrases that match `covered`."""
        rests = (re.sub(f"{covered}|{_NEUTRAL}", "", sentence.text, flags=re.I) for sentence in self.sentences)
        return not any(map(_RESTRICTS.search, rests))

    def asks_for(self, noun_phrase: str) -> re.Match[str] | None:
        """Finds the phrase where it is what is to be printed, returned or found."""
        determiners = r"(?:(?:an?|any|the|one|such|of|valid|possible|out) ){0,4}"
        pattern = re.compile(rf"{phrases.word('give').pattern} {determiners}(?:{noun_phrase})", re.I)
        return next(filter(None, (pattern.search(sentence.text) for sentence in self.sentences)), None)

    def names(self, fits: Callable[[list[domains.Domain]], bool]) -> list[str]:
        """The inputs whose levels, from the outermost in, fit."""
        return [name for name, domain in self.types.items() if fits(domains.nesting(domain))]

    @cached_property
    def impossible(self) -> Value:
        """The answer by which the statement has it said that there is none, or else UNSTATED."""
        for sentence in self.sentences:
            is_about_it = re.search(_CANNOT, sentence.text, re.I) or re.search(r"(?i)\botherwise", sentence.text)
            if is_about_it and (found := re.search(_MARKER, sentence.text, re.I)):
                marker = found["marker"]
                if marker.startswith("empty"):
                    return "" if marker.endswith("string") else []
                return marker if self.is_program or marker.isalpha() else literals.parse(marker)
        return UNSTATED

    def says_impossible(self, answer: Value) -> bool:
        if not self.is_program or not isinstance(answer, str):
            return bool(answer == self.impossible)
        first = first_line(answer).lower()
        return first in ("no", "impossible", str(self.impossible).lower())

    def answers(self, args: Args, answer: Value, known: Value) -> Answers:
        bodies = (self._body(one) if self.is_program and isinstance(one, str) else one for one in (answer, known))
        inputs, variables = self.spec.allowed.variables(args), {}
        with suppress(IndexError, ValueError):
            if self.drawn_output and isinstance(answer, str):
                variables = self.drawn_output.variables(inputs, answer)
        return Answers(inputs, answer, known, next(bodies), next(bodies), variables)

    @cached_property
    def solved_samples(self) -> list[tuple[Args, Value]]:
        return [(args, answer) for args, answer in self.samples if not self.says_impossible(answer)]

    @cached_property
    def drawn_output(self) -> DrawnOutput | None:
        return DrawnOutput.of(self.spec, self.solved_samples)

    def has_the_heading(self, answers: Answers) -> bool:
        """The rules that judge a body do not see the count or the cost above it."""
        if not (self.is_program and self._heading_lines):
            return True
        return _without_yes(answers.answer)[:1] == _without_yes(answers.known)[:1]

    def _body(self, output: str) -> Value:
        lines = _without_yes(output)[self._heading_lines :]
        tokens = [int(token) if _INTEGER.fullmatch(token) else token for line in lines for token in line]
        return "".join(map(str, tokens)) if self._is_one_word and len(tokens) < 2 else tokens

    @cached_property
    def _shown(self) -> list[list[list[str]]]:
        return [_without_yes(answer) for _, answer in self.solved_samples]

    @cached_property
    def _heading_lines(self) -> int:
        """A lone number above the rest is a count or a cost."""
        is_headed = all(lines and len(lines[0]) == 1 and _INTEGER.fullmatch(lines[0][0]) for lines in self._shown)
        return int(is_headed and any(len(line) > 1 or len(lines) == 2 for lines in self._shown for line in lines[1:]))

    @cached_property
    def _is_one_word(self) -> bool:
        rests = [[token for line in lines[self._heading_lines :] for token in line] for lines in self._shown]
        return all(len(rest) < 2 for rest in rests) and any(map(domains.is_text, self.types.values()))


def first_line(output: str) -> str:
    return output.strip().partition("\n")[0].strip()


def _without_yes(output: str) -> list[list[str]]:
    lines = list(filter(None, map(str.split, output.splitlines())))
    return lines[1:] if lines and len(lines[0]) == 1 and YES_OR_NO.fullmatch(lines[0][0]) else lines
