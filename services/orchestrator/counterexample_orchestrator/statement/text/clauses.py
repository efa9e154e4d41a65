"""A clause in formulas, words or both, as expressions. It is read whole or not at all."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial

from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.understood import ANSWER
from counterexample_orchestrator.statement.text import meanings, parts, phrases, scopes, subjects
from counterexample_orchestrator.statement.text.context import Context
from counterexample_orchestrator.statement.text.formulas import NotUnderstood
from counterexample_orchestrator.statement.text.symbols import Symbols
from counterexample_orchestrator.statement.text.typography import QUOTED

_LONGEST = 400
_MOST_CLAUSES = 4
_MOST_ATTEMPTS = 60
_JOINTS = re.compile(rf"{QUOTED}|((?<! )[.;:] |,? and |, (?:where )?| where )")
_WORD_ENDS = re.compile(r"(?<=\S)(?=[\s,)]|$)|(?<=[(-])")


def read(text: str, context: Context) -> list[str]:
    """Raises NotUnderstood unless every word is accounted for."""
    if len(text) > _LONGEST:
        raise NotUnderstood
    text = phrases.word("aside").sub("", text).strip()
    # A final dot may be the last of a list of characters.
    return context.best(partial(_Reader(context).clauses, ending, _MOST_CLAUSES) for ending in _endings(text))


def readable_parts(text: str, context: Context) -> Iterator[str]:
    """What can be had from the whole clauses of a sentence that is not understood."""
    if not phrases.word("condition").search(text):
        between = re.fullmatch(r"([^<>]+<=?)([^<>=]+)(<=?[^<>]+)", text)
        halves = [between[1] + between[2], between[2].strip() + between[3]] if between else []
        for piece in halves or re.split(r"[.;] |,? and ", text)[: _MOST_CLAUSES * 2]:
            with suppress(NotUnderstood):
                yield from read(piece, context)


def describe(subject: ast.expr, description: str, context: Context) -> list[str]:
    """Reads a run of descriptions, such as "a non-empty string of length n consisting of digits"."""
    for is_strict in (True, False):
        if (found := _Describer(description, context, is_strict).read((subject,), 0)) is not None:
            return found
    raise NotUnderstood


def _endings(text: str) -> list[str]:
    bare = re.sub(r"[.,;:]$|, and$", "", text).strip()
    return [bare, text] if text.endswith(" .") or text.endswith("..") else [bare]


class _Describer:
    def __init__(self, text: str, context: Context, is_strict: bool) -> None:
        """A strict one takes only descriptions that the examples bear out."""
        self._text, self._context, self._is_strict = text, context, is_strict
        self._dead_ends: set[tuple[int, int]] = set()

    def read(self, about: Sequence[ast.expr], start: int) -> list[str] | None:
        """`about` is the subject, and before it its members once "of" has turned to them."""
        start += len(self._text[start:]) - len(self._text[start:].lstrip())
        if start == len(self._text):
            return []
        for meaning, found in () if (start, len(about)) in self._dead_ends else _matches(self._text, start):
            with suppress(NotUnderstood):
                said, later = list[str](), tuple(about)
                if meaning in ("members", "cells"):
                    member = parts.member(about[0], self._context.types)
                    later = (parts.cells(member, self._context.types) if meaning == "cells" else member, *about)
                else:
                    said = self._context.best(
                        partial(meanings.read, meaning, found, one, self._context) for one in about
                    )
                if (not self._is_strict or self._context.allows(said)) and (
                    rest := self.read(later, found.end())
                ) is not None:
                    return said + rest
        self._dead_ends.add((start, len(about)))
        return None


@lru_cache(maxsize=256)
def _matches(text: str, start: int) -> list[tuple[str, re.Match[str]]]:
    """Each description that can begin here, with its meaning. The longest come first."""
    ends = [end.start() for end in _WORD_ENDS.finditer(text, start + 1)][::-1]
    found: list[tuple[str, re.Match[str]]] = []
    for phrase in phrases.rows_for("descriptions", text):
        if first := phrase.pattern.match(text, start):
            # A pattern that looks ahead is right only while the rest of the text is in view.
            others = [] if phrase.looks_ahead else [phrase.pattern.fullmatch(text, start, end) for end in ends]
            matches = {match.end(): match for match in (*others, first) if match and match.end() in ends}
            found += [(phrase.meaning, match) for match in matches.values() if not _ends_on_a_joint(match)]
    return sorted(found, key=lambda pair: -pair[1].end())


def _ends_on_a_joint(match: re.Match[str]) -> bool:
    """At the very end, "# and" has lost its dot to the full stop. Elsewhere "and" begins the next description."""
    return match[0].endswith((" and", " or")) and match.end() < len(match.string)


class _Reader:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._attempts = 0

    def clauses(self, text: str, most: int) -> list[str]:
        text = text.replace(", either ", ", ")
        if opening := phrases.word("opening").match(text):
            text = text[opening.end() :]
        with suppress(NotUnderstood):
            return self._clause(text)
        for joint in _JOINTS.finditer(text) if most > 1 else ():
            first, rest = text[: joint.start()], text[joint.end() :]
            # `1 <= u, v <= n` is not `1 <= u` and `v <= n`.
            if joint[1] and not (joint[1] == ", " and len(re.findall("[<>]", first)) == 1):
                with suppress(NotUnderstood):
                    return self._clause(first) + self.clauses(self._with_subject(first, rest), most - 1)
        raise NotUnderstood

    def _with_subject(self, first: str, rest: str) -> str:
        """In "a is sorted, and so is b" the second clause borrows a description, and "it" or "them" a subject."""
        same, verb = re.fullmatch(r"so (?:is|are|does|do) (.+)", rest), phrases.word("verb").search(first)
        if verb and (theirs := re.fullmatch(r"(?:(none)|each|all) of them (?:is|are) (.+)", rest)):
            return f"{first[: verb.start()]} are {'not ' if theirs[1] else ''}{theirs[2]}"
        if verb and rest.startswith("it "):
            return first[: verb.start()] + rest.removeprefix("it")
        return f"{same[1]}{first[verb.start() :]}" if same and verb else rest

    def _clause(self, text: str) -> list[str]:
        self._attempts += 1
        if self._attempts > _MOST_ATTEMPTS:
            raise NotUnderstood
        with suppress(NotUnderstood):
            return self._context.best(
                partial(reader, text, self._context) for reader in (scopes.formula, _stock, _predication)
            )
        # What holds in each test case, or for each kind of query, is taken to hold throughout.
        if (unscoped := scopes.without_scope(text)) != text:
            return self.clauses(unscoped, _MOST_CLAUSES)
        raise NotUnderstood


def _stock(text: str, context: Context) -> list[str]:
    if any(phrase.pattern.fullmatch(text) for phrase in phrases.rows_for("harmless", text)):
        return []
    for phrase in phrases.rows_for("clauses", text):
        if found := phrase.pattern.fullmatch(text):
            with suppress(NotUnderstood):
                if phrase.meaning.startswith("say "):
                    return _predication(found.expand(phrase.meaning[4:]), context)
                if phrase.meaning.startswith("read "):
                    return read(found.expand(phrase.meaning[5:]), context)
                return meanings.read(phrase.meaning, found, None, context)
    raise NotUnderstood


def _predication(text: str, context: Context) -> list[str]:
    for verb in phrases.word("verb").finditer(text):
        with suppress(NotUnderstood):
            if _is_the_answer(text[: verb.start()], context):
                return _promise(text[verb.start() :])
            about, description = (
                subjects.read(re.sub(r" (?:also|all|both|each)$", "", text[: verb.start()]), context.symbols),
                text[verb.start() :],
            )
            if len(about) > 1 and (related := _among_themselves(about, description.strip(), context)):
                return related
            return [claim for subject in about for claim in describe(subject, description, context)]
    raise NotUnderstood


def _is_the_answer(phrase: str, context: Context) -> bool:
    """A statement may call it by what it is: "Print the area", and then "the area of the field is positive"."""
    noun = re.fullmatch(r"(?i)the ([a-z]{3,})(?: of the \w+)?", phrase)
    is_asked_for = (
        noun and not context.symbols.knows(noun[1]) and context.says(rf"\b(?:print|return|output) the {noun[1]}\.")
    )
    return bool(is_asked_for or phrases.word("the_answer").fullmatch(phrase))


def _promise(description: str) -> list[str]:
    context = Context(Symbols({ANSWER: domains.Integers()}, may_guess=False))
    found = describe(ast.Name(ANSWER), re.sub(r" for the given [\w ]+$", "", description), context)
    if not found:
        raise NotUnderstood
    return found


def _among_themselves(about: list[ast.expr], description: str, context: Context) -> list[str]:
    """Reads the descriptions that begin by relating their subjects to one another: "are different primes"."""
    are_single = not any(domains.has_nodes(parts.domain_of(one, context.types)) for one in about)
    for phrase in phrases.rows("relations") if are_single and "_member" not in ast.unparse(about[0]) else ():
        found = phrase.pattern.match(description)
        if found and re.match(r"$| (?!from\b|to\b|as\b)", description[found.end() :]):
            pairs = [(one, other) for at, other in enumerate(about) for one in about[at + 1 :]]
            related = [claim for one, other in pairs for claim in meanings.relate(phrase.meaning, one, other, context)]
            return related + [claim for one in about for claim in describe(one, description[found.end() :], context)]
    return []
