"""Sentences outside a list of constraints. Most set the task, but some introduce or restrict the input."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.statement.text import clauses, phrases, subjects
from counterexample_orchestrator.statement.text.context import Context
from counterexample_orchestrator.statement.text.formulas import NotUnderstood
from counterexample_orchestrator.statement.text.typography import QUOTED

_MOST_PIECES = 40
_BRACKETED = re.compile(r"(?<![\w\]])\(((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+)\)")
_NAME = r"[A-Za-z]\w*(?:\[\w+\])*"
_COUNTS = {"a": 1, "an": 1, "the": 1, "one": 1, "two": 2, "three": 3, "four": 4, "2": 2, "3": 3}


class Result(NamedTuple):
    expressions: list[str]
    # The words about the input that were not read. They restrict it if they hold a cue.
    rest: str


def read(text: str, context: Context, place: str) -> Result:
    """`place` is where the sentence stands, as the table of cues names it."""
    is_format = place == "format"
    found, rest = list[str](), list[str]()

    def take_bounds(bracketed: re.Match[str]) -> str:
        if not re.search(r"[<>]|!=", bracketed[1]) or _is_about_indices(bracketed[1], context):
            return (
                "" if re.search("[<>]", bracketed[1]) or phrases.word("aside").fullmatch(bracketed[0]) else bracketed[0]
            )
        is_conditional = phrases.word("supposing").search(text, 0, bracketed.start())
        if not is_conditional and (whole := _whole(bracketed[1], context)) is not None:
            found.extend(whole)
        elif is_format:
            rest.append(bracketed[1])
            found.extend(
                () if is_conditional else filter(context.examples_allow, clauses.readable_parts(bracketed[1], context))
            )
        return ""

    for span, is_introduction, is_description in _about_the_input(text, place, context):
        plain = " ".join(_BRACKETED.sub(take_bounds, span).split()).replace(" ,", ",")
        unread = list(_read_span(plain.rstrip(" .:"), is_introduction, context, found))
        rest += unread if is_description else []
    return Result(found, " ; ".join(rest))


def _is_about_indices(formula: str, context: Context) -> bool:
    """`(1 <= i <= n)` says which members are meant, and nothing of their values."""
    chains = re.findall(r"<=? ?([\w, ]+?) ?(?=<)|^(\w) ?!=", formula)
    names = re.findall(r"\w+", " ".join(map("".join, chains)))
    return bool(names) and all(name in "ijkl" and name not in context.types for name in names)


def _whole(text: str, context: Context) -> list[str] | None:
    with suppress(NotUnderstood):
        if context.allows(found := clauses.read(text, context)):
            return found
    return None


def _about_the_input(text: str, place: str, context: Context) -> Iterator[tuple[str, bool, bool]]:
    """What is said of the result, or of a case to handle, is no promise.

    Yields each other span, whether it may introduce an input, and whether it is surely about the input.
    """
    task = None if place == "format" else phrases.word("task").search(text)
    opening = text[: task.start() if task else None]
    is_introduction = place == "format" or bool(phrases.word("introducing").search(opening))
    # A docstring may have no verb at all: "The largest member of a non-empty list."
    yield opening, is_introduction or (place == "informal" and not task), is_introduction or not task
    relative = task and re.compile(r"\b(\w+), which (.+)").search(text, task.end())
    if relative and relative[1] in context.types and place != "contest":
        yield f"{relative[1]} {relative[2]}", False, True
    # "Return the largest member of a non-empty list" comes back to the input; "if the given list is" does not.
    while task and (back := phrases.word("back_to_the_input").search(text, task.end())):
        is_given = not back[0].startswith(" ")
        if phrases.word("supposing").search(text, task.start(), back.start()) or not (is_given or place == "informal"):
            return
        task = phrases.word("task").search(text, back.end())
        yield text[back.start() : task.start() if task else None], True, is_given


def _read_span(text: str, is_introduction: bool, context: Context, found: list[str]) -> Iterator[str]:
    """Reads the longest whole phrases that it can, and yields the words between them."""
    joints = [joint for joint in re.finditer(rf"(?i){QUOTED}|({phrases.word('joint').pattern})", text) if joint[1]]
    joints = joints[:_MOST_PIECES]
    starts, ends = [0, *(joint.end() for joint in joints)], [*(joint.start() for joint in joints), len(text)]
    at = 0
    while at < len(starts):
        before = joints[at - 1][0].lower() if at else ""
        may_introduce = is_introduction and bool(phrases.word("before_an_input").search(before))
        for last in range(len(ends) - 1, at - 1, -1):
            piece, after = text[starts[at] : ends[last]].strip(), text[ends[last] :]
            if not piece or phrases.word("qualifier").match(after):
                continue
            is_clause = not at or phrases.word("before_a_clause").search(before)
            whole = _introduced(piece, before, context) if may_introduce else None
            whole = _whole(piece, context) if whole is None and is_clause and _may_be_a_clause(piece) else whole
            if whole is not None:
                found += whole
                at = last + 1
                break
        else:
            yield text[starts[at] : starts[at + 1] if at + 1 < len(starts) else None]
            at += 1


def _may_be_a_clause(text: str) -> bool:
    """In running text an equation defines a name more often than it restricts one."""
    return bool(phrases.word("verb").search(text) or re.search("[<>]", text)) and not re.search(r"(?<![<>!])=", text)


def _introduced(phrase: str, before: str, context: Context) -> list[str] | None:
    """Reads a noun phrase such as "two sorted arrays a and b of length n"."""
    if re.search(r"(?i)(?:,| and) (?:an?|the|two|another) [\w-]{2}", phrase):
        return None
    for about, description in _readings(phrase, before, context):
        with suppress(NotUnderstood):
            description = re.sub(r"(?i)^(?:two|three|four|[2-4]|another|one) ", "", description)
            found = [claim for subject in about for claim in clauses.describe(subject, description, context)]
            if context.allows(found):
                return found
    return None


def _readings(phrase: str, before: str, context: Context) -> Iterator[tuple[list[ast.expr], str]]:
    """The inputs that the phrase may be about, each time with the words that describe them."""
    names = [name for name in re.finditer(_NAME, phrase) if _is_input(name, context)]
    runs = [[name] for name in names[:1]]
    for previous, name in pairwise(names):
        if re.fullmatch(r",? and |, ?", phrase[previous.end() : name.start()]):
            runs[-1].append(name)
        else:
            runs.append([name])
    for run in runs:
        with suppress(NotUnderstood):
            about = [subject for name in run for subject in subjects.read(name[0], context.symbols)]
            yield about, f"{phrase[: run[0].start()]}{phrase[run[-1].end() :]}"
    count = _COUNTS.get(phrase.split()[0].lower(), 0)
    if count and (fitting := _of_its_kind(phrase, context)) and len(fitting) == count:
        is_named_elsewhere = before.strip() in ("of", "in", "from", "for") and any(
            re.search(rf"\b{name}\b", context.statement) for name in fitting if len(name) > 1 or name not in "aA"
        )
        if not is_named_elsewhere:
            yield [ast.Name(name) for name in fitting], phrase


def _is_input(name: re.Match[str], context: Context) -> bool:
    word, after = name[0].partition("[")[0], name.string[name.end() :]
    if name[0] in ("a", "A") and re.match(r" (?!and\b|of\b|with\b)[\w-]{2}", after):
        return False
    return any(map(context.symbols.knows, (word, re.sub(r"_?[ij]$", "", word)))) and word not in context.symbols.sizes


def _of_its_kind(phrase: str, context: Context) -> list[str]:
    head = re.split(r" (?:of|with|containing|consisting) ", phrase)[0]
    if re.search(r"\b(?:tree|graph|DAG)", head) and not any(map(domains.is_tree, context.types.values())):
        return subjects.edge_lists(context.symbols)
    for noun, fits in (
        (r"tree|BST|root", domains.is_tree),
        (r"linked|head", lambda domain: domains.has_nodes(domain) and not domains.is_tree(domain)),
        (
            r"array|list|vector|sequence|matrix|grid|permutation",
            lambda domain: isinstance(domain, domains.Sequences) and not domains.is_text(domain),
        ),
        (r"string|word", domains.is_text),
        (r"integer|number", domains.is_numeric),
    ):
        if re.search(rf"\b(?:{noun})", phrase if noun.startswith("tree") else head, re.I) and (
            fitting := [name for name, domain in context.types.items() if fits(domain)]
        ):
            return fitting
    return []
