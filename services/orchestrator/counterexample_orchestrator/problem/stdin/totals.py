"""Limits on a sum over all test cases: "the sum of n over all test cases does not exceed 2·10^5"."""

import re
from collections.abc import Iterator, Sequence

from counterexample_orchestrator.problem import domains
from counterexample_orchestrator.problem.constraints import Constraint
from counterexample_orchestrator.problem.stdin import hints, language
from counterexample_orchestrator.problem.stdin.scope import Level, Scope

_CASES = "(?:test ?-?cases|tests|cases|data ?sets)"
_OVER_ALL = rf"(?:over|across|in|for|among|of|from) (?:all|every) (?:of )?(?:the )?(?:\w )?{_CASES}"
_AT_MOST = (
    r"(?:(?:does|do|will|should) ?(?:not|n['’]t) exceed|won['’]t exceed|never exceeds|<="
    r"|(?:is|are|will be) (?:guaranteed to be )?"
    r"(?:at most|(?:not|no) (?:greater|more|larger) than|less than or equal to))"
)
_NUMBER = r"(?:\d+(?:\.\d+)? ?[*x] ?)?10 ?\^ ?\{?\d\d?\}?|(?:\d+(?:\.\d+)? ?[*x] ?)?\d+(?:[, ]\d{3})*(?:e\d)?"
_TOTAL = re.compile(
    rf"(?:\b(?:sum of|total)|∑|\\sum(?= ))(?P<terms>.{{1,80}}?)(?P<all> {_OVER_ALL}[\w ]{{0,30}}?)?,? ?{_AT_MOST} ?"
    rf"(?P<limit>{_NUMBER})(?![\w^]| ?[-+*/] ?\w)",
    re.I,
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


def read(texts: Sequence[str], scope: Scope) -> tuple[list[Constraint], list[str]]:
    """The constraints, and remarks on how their numbers were read."""
    case = next((level for level in scope.levels if level.repeat and level.repeat.is_cases), None)
    constraints, remarks = list[Constraint](), list[str]()
    # A line break beside a formula is an accident of copying, and one before a capital or a bullet is not.
    for written in re.split(
        r"(?<=\.)\s+|\n(?=[\n*•-]|[A-Z][a-z]|\$?\d+ ?[<≤\\])", "\n\n".join(texts)[: hints.MOST_READ]
    ):
        quote = " ".join(written.split()).lstrip("-*• ")
        text = re.sub(
            "[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda raised: "^" + raised[0].translate(_SUPERSCRIPTS), hints.plain(quote[:1000])
        )
        for found in _TOTAL.finditer(text):
            if not case or not (found["all"] or found[0][0] in "∑\\" or re.search(_OVER_ALL, text, re.I)):
                continue
            limit, was_flattened = _number(found["limit"])
            terms = list(_terms(found["terms"], case))
            for term in terms if all(terms) else ():
                claims = [f"sum({term} {case.loop}) <= {limit}", f"all({term} <= {limit} {case.loop})"]
                constraints += [Constraint(case.outer.each(each), "statement", quote) for each in claims if case.outer]
                remarks += [f"The limit {found['limit']} on the sum of {term} was read as {limit}."] * was_flattened
    return list(dict.fromkeys(constraints)), list(dict.fromkeys(remarks))


def _number(text: str) -> tuple[int, bool]:
    text = re.sub(r"[ ,{}]", "", text.lower()).replace("x", "*").replace("e", "*10^")
    text, flattened = re.subn(r"(?<![\d.^])10([3-9])$", r"10^\1", text)
    value = 1.0
    for factor in text.split("*"):
        base, _, power = factor.partition("^")
        value *= float(base[:18]) ** int(power or 1)
    return round(value), bool(flattened)


def _terms(text: str, case: Level) -> Iterator[str]:
    """An empty one for each that is not understood."""
    text = re.sub(r"\b(?:the|all|values?|of|both)\b|[{}]", " ", text)
    parts = re.split(r"(?:,? and|,| as well as) +(?:sum|total)\b", text)
    for part in parts:
        part = " ".join(part.split())
        if re.search(r"\b(?:lengths?|sizes?)\b", part):
            lists = [name for name, domain in case.own.items() if isinstance(domain, domains.Sequences)]
            texts = [name for name in lists if domains.is_text(case.own[name])]
            chosen = [name for name in lists if name in re.findall(r"\w+", part)] or texts or lists
            yield " + ".join(_length(name, case) for name in chosen)
        else:
            # "The sum of n and m" may mean each or both. Both is the narrower.
            yield _formula(re.sub(r",? and |, ", " + ", part), case)


def _length(name: str, case: Level) -> str:
    levels = domains.nesting(case.own[name])
    return f"sum(len(member) for member in {name})" if domains.is_text(levels[1]) else f"len({name})"


def _formula(text: str, case: Level) -> str:
    def spelt_out(word: re.Match[str]) -> str:
        """`nm` is n * m, and `n2` is n squared."""
        name = word[0]
        return name if name in case.own or len(name) != 2 else f"{name[0]}{'^' if name[1].isdigit() else '*'}{name[1]}"

    measured = set(re.findall(r"\|(\w+)\|", text))
    formula = language.arithmetic(re.sub(r"[A-Za-z]\w*", spelt_out, text.replace("|", ""))) or ""
    names = language.names_in(formula)
    for name in names:
        if not isinstance(case.own.get(name), domains.Sequences if name in measured else domains.Integers):
            return ""
    return (
        re.sub(r"[A-Za-z]\w*", lambda name: f"len({name[0]})" if name[0] in measured else name[0], formula)
        if names
        else ""
    )
