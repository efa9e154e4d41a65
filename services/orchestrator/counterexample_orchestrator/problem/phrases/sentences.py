"""A whole constraint, in formulas, words or both, as expressions."""

import re
from collections.abc import Iterator
from contextlib import suppress

from counterexample_orchestrator.problem import domains, judging
from counterexample_orchestrator.problem.notation import COMPARISON, NotUnderstood, without_ellipses
from counterexample_orchestrator.problem.phrases.clauses import VERB, existence, predication, said_of
from counterexample_orchestrator.problem.phrases.context import AMOUNT, Context
from counterexample_orchestrator.problem.phrases.definitions import ROW
from counterexample_orchestrator.problem.phrases.vocabulary import ANY_ROW, QUOTED

_LONGEST = 400
_MOST_CLAUSES = 4
_MOST_ATTEMPTS = 200

_PREAMBLE = re.compile(
    r"(?i)^(?:(?:also|additionally|note that|note:|it(?: i|')s (?:also )?guaranteed,?(?: that)?"
    r"|(?:you|we) (?:may|can) (?:safely )?assume(?: that)?|assume(?: that)?"
    r"|the (?:input|test ?cases?|tests?) (?:is|are) generated (?:such|so) that),? )+"
)
# Words that add nothing to what the rest says.
_ASIDES = re.compile(
    r"(?i) ?\((?:inclusive|[01]-indexed|(?:i\.e\.|that is)[^()]*)\)|,? inclusive\b(?! range)"
    r"|,? for (?:each|every|all) nodes?\b[\w ]*$|,? where \w+ (?:is|==?) len\(\w+\)$"
)
_EVERY_INDEX = r"(?:valid )?(?:ind(?:ex|ices) )?[ij](?:(?:, ?| and )j)?"
_SCOPE = re.compile(
    rf"(?i),? (?:for|where|if|when) (?:(?:all|every|each|any) )?(?:{_EVERY_INDEX}(?: (?:where|such that|with) |$))?"
    r"((?:[01] ?<=? ?)?[ij]\b[^a-z](?:[^()]|\(\w+\))*)?$| ?\(((?:[01] ?<=? ?)?[ij] ?[<!,][^()]*)\)$"
)
# Where a second claim may begin, and the verb that it leaves out.
_JOINTS = re.compile(
    rf"{QUOTED}|(?P<has>,? (?:consisting (?:only )?of|containing|with) )"
    r"|(?P<plain>(?<! )[.;] |,? and |, (?:where )?| (?:that|which) | (?=sorted|without|of length))"
)
_CALLS = re.compile(
    rf"(?i)(?:there (?:will be|are) )?(?:at most|no more than|up to),? {AMOUNT} (?:total |function )?"
    r"(?:calls|queries|operations)\b(?: in total| total)?(?: (?:will be|are|can be) (?:made|performed|done))?"
    r"(?: in total)?(?: (?:to|of|for|on) [\w ,()]+)?"
    rf"|(?:the )?(?:total )?(?:number of )?(?:calls|operations)(?: (?:of|to) [\w ,()]+?)? "
    r"(?:is|will be|does not exceed|will not exceed) "
    rf"(?:at most )?(?:{AMOUNT}|(?:between|in the range(?: of)?) \[[01], ?{AMOUNT}\])"
    rf"|[\w ,()]+ will be called at most {AMOUNT} times(?: in total)?"
)
_ABOUT_THE_SOLUTION = re.compile(
    r"(?i)(?:you (?:must|should|may|can|cannot|are not allowed to)(?: not| only)?|do not|don't|could you|can you) "
    r"(?:use|solve|write|implement|modify|do (?:it|this)|return the \w+ in any order)\b[^.]*"
    r"|this (?:question|problem) is the same as .*"
)
_ALL_INTEGERS = re.compile(r"(?i)all (?:the )?(?:input |given )?(?:values|numbers)(?: in (?:the )?input)? are integers")


def read(text: str, context: Context) -> list[str]:
    """Raises NotUnderstood unless every word is accounted for."""
    if len(text) > _LONGEST:
        raise NotUnderstood
    return _Reader(context).clauses(_ASIDES.sub("", without_ellipses(text).rstrip(".")).rstrip("."), _MOST_CLAUSES)


def readable_parts(text: str, context: Context) -> Iterator[str]:
    """What can be had from the clauses of a text that is not understood whole."""
    if not re.search(r"(?i)\b(?:if|when|unless|either|or|except|for)\b", text):
        between = re.fullmatch(r"([^<>]+<=?)([^<>=]+)(<=?[^<>]+)", text)
        halves = [between[1] + between[2], between[2].strip() + between[3]] if between else []
        for part in (
            halves
            or re.split(r"[.;] |,? and (?=(?:\S+ )?(?:is|are|has|have|does|do|[<>=!]=?) )", text)[: _MOST_CLAUSES * 2]
        ):
            with suppress(NotUnderstood):
                yield from read(part, context)


class _Reader:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._attempts = 0

    def clauses(self, text: str, most: int) -> list[str]:
        text = _PREAMBLE.sub("", text)
        with suppress(NotUnderstood):
            return self._clause(text)
        for joint in _JOINTS.finditer(text) if most > 1 else ():
            first, rest = text[: joint.start()], text[joint.end() :]
            # `1 <= u, v <= n` is not `1 <= u` and `v <= n`.
            if not joint.lastgroup or (joint[0] == ", " and len(COMPARISON.findall(first)) == 1 and "<" in first):
                continue
            with suppress(NotUnderstood):
                return self._clause(first) + self._continuation(first, rest, joint.lastgroup == "has", most - 1)
        raise NotUnderstood

    def _continuation(self, first: str, rest: str, lacks_has: bool, most: int) -> list[str]:
        verb = VERB.search(first)
        subject = first[: verb.start()] if verb else ""
        readings = [f"{subject} has {rest}"] if lacks_has else [rest, f"{subject} {rest}", f"{subject} is {rest}"]
        for reading in readings if verb else [rest] * (not lacks_has):
            with suppress(NotUnderstood):
                return self.clauses(reading, most)
        raise NotUnderstood

    def _clause(self, text: str) -> list[str]:
        self._attempts += 1
        for read_as in (_formula, _no_restriction, _calls, predication, existence):
            if self._attempts <= _MOST_ATTEMPTS:
                with suppress(NotUnderstood):
                    return read_as(text, self._context)
        raise NotUnderstood


def _formula(text: str, context: Context) -> list[str]:
    if row := ROW.fullmatch(text):
        return context.translator.comparisons(f"len({row[1]}[i]) == {row[3].count(',') + 1}")
    if choice := re.fullmatch(r"(\S+) ==? (-?\d+|'.')((?:,? or (?:\1 ==? )?(?:-?\d+|'.'))+)", text):
        return said_of(choice[1], f"is {choice[2]}{re.sub(r'[^ ]+ ==? ', '', choice[3])}", context)
    start = 0
    if scope := _SCOPE.search(text):
        text, condition = text[: scope.start()], (scope[1] or scope[2] or "").replace(" ", "")
        if re.fullmatch(r"i(?:!=0|>0|>=1)|(?:0<|1<=)i(?:<[\w()]+|<=[\w()]+-1)", condition) and "_i" not in text:
            start = 1
        elif not re.fullmatch(r"|i[!<]=?j|[01]<=i(?:[,<]=?j)?<=?[\w()]+(?:-1)?(?:(?:,|and)[01]<=j<=?\w+)?", condition):
            raise NotUnderstood
    if re.search(r"\[i ?- ?1\]", text):
        start = 0  # the formula itself leaves the first out
    with suppress(NotUnderstood):
        if grids := re.findall(r"len\((\w+)\[0\]\)", text):  # the first row stands for all
            shapes = [context.first_allowed(f"is_rectangular({name})") for name in grids]
            rows = context.translator.comparisons(re.sub(r"(len\(\w+)\[0\]\)", rf"\1{ANY_ROW})", text))
            return context.translator.expressions(shapes) + rows
    return context.translator.comparisons(text, start)


def _no_restriction(text: str, context: Context) -> list[str]:
    is_tolerance = re.match(r"(?i)(?:an? |your |the )?answers?\b", text) and judging.read(text).tolerance
    are_integers = _ALL_INTEGERS.fullmatch(text) and not any(map(domains.has_floats, context.names.types.values()))
    if is_tolerance or are_integers or _ABOUT_THE_SOLUTION.fullmatch(text):
        return []
    raise NotUnderstood


def _calls(text: str, context: Context) -> list[str]:
    """A limit for one method is kept by all the calls together."""
    found = _CALLS.fullmatch(text)
    if not found or "calls" not in context.names.types or re.search(r"\b(?:with|before|after|if|when)\b", text):
        raise NotUnderstood
    return context.translator.comparisons(f"len(calls) <= {next(filter(None, found.groups()))}")
