"""What is said of a number or a string. Each predicate begins with "is", "has" or "has no"."""

import re
from collections.abc import Iterator

from counterexample_orchestrator.problem import domains, literals
from counterexample_orchestrator.problem.domains import Characters, Integers
from counterexample_orchestrator.problem.notation import NotUnderstood, split_outside_brackets
from counterexample_orchestrator.problem.phrases import alphabets
from counterexample_orchestrator.problem.phrases.context import AMOUNT, COUNT, Context, Rules, amount, counted
from counterexample_orchestrator.problem.phrases.subjects import Thing

RULES = Rules[Thing]()
_Match = re.Match[str]

_NUMBER = r"(?:an? )?(?:(?:integer|number|value)s? )?"
RANGE = (
    rf"(?:(?:in|within|between|from)(?: the)?(?: inclusive)?(?: range| interval)?(?: of| from)?) "
    rf"(?:\[{AMOUNT}(?:,|\.\.) ?{AMOUNT}([\])])|{AMOUNT} (?:and|to) {AMOUNT})"
)
_BOUNDS = {
    "<=": r"at most|(?:less|smaller) than or equal to|no[t]? (?:more|greater|larger) than|up to|not above",
    ">=": r"at least|(?:greater|larger) than or equal to|no[t]? (?:less|smaller) than",
    "<": r"(?:strictly )?(?:less|smaller) than|below",
    ">": r"(?:strictly )?(?:greater|larger|more) than",
    "!=": r"not equal to|not|different from",
    "==": r"equal to|exactly|always|in the",
}
_SIGNS = {"positive": "> 0", "negative": "< 0", "nonnegative": ">= 0", "nonpositive": "<= 0", "nonzero": "!= 0"}
_SIGNS |= {"even": "% 2 == 0", "odd": "% 2 == 1"}


def within(found: _Match, text: str, group: int = 1) -> str:
    """For a match of RANGE whose groups begin at `group`."""
    low, high, bracket, lowest, highest = found.groups()[group - 1 : group + 4]
    return f"{amount(low or lowest)} <= {text} {'<' if bracket == ')' else '<='} {amount(high or highest)}"


@RULES.add(rf"is (?:an (even|odd) (?:integer|number) |{_NUMBER}){RANGE}")
def _range(found: _Match, thing: Thing, _: Context) -> Iterator[str]:
    yield within(found, thing.numbers().text, 2)
    yield from [f"{thing.numbers().text} {_SIGNS[found[1].lower()]}"] if found[1] else []


@RULES.add(rf"is {_NUMBER}(?:({'|'.join(_BOUNDS.values())}) )?{AMOUNT}")
def _bound(found: _Match, thing: Thing, context: Context) -> Iterator[str]:
    limit = amount(found[2])
    if re.fullmatch(r"[A-Za-z]+", limit) and not context.names.knows(limit):
        raise NotUnderstood
    sign = next((sign for sign, words in _BOUNDS.items() if re.fullmatch(words, found[1] or "", re.I)), "==")
    yield f"{thing.numbers().text} {sign} {limit}"


@RULES.add(
    r"(?:is|has) (?:only )?(?:an? )?(non[- ]?)?(positive|negative|zero|even|odd)(?: (?:integer|number|value)s?)?"
)
def _sign(found: _Match, thing: Thing, _: Context) -> Iterator[str]:
    claim = _SIGNS.get(("non" if found[1] else "") + found[2].lower())
    if not claim or (found[0].startswith("has") and not found[0].endswith("s")):
        raise NotUnderstood
    yield f"{thing.numbers().text} {claim}"


@RULES.add(r"(?:is|has) (?:an |only )?(?:integers?|whole numbers?)")
def _whole(_: _Match, thing: Thing, __: Context) -> list[str]:
    if not isinstance(thing.numbers().domain, Integers):
        raise NotUnderstood
    return []


@RULES.add(r"(?:is|fits? (?:in|within|into)) an? (?:signed )?(32|64)[- ]bit (?:signed )?integer")
def _bits(found: _Match, thing: Thing, _: Context) -> Iterator[str]:
    yield f"-2**{int(found[1]) - 1} <= {thing.numbers().text} < 2**{int(found[1]) - 1}"


@RULES.add(rf"is (?:divisible by|a multiple of) {AMOUNT}")
def _multiple(found: _Match, thing: Thing, _: Context) -> Iterator[str]:
    yield f"({thing.numbers().text}) % ({amount(found[1])}) == 0"


@RULES.add(rf"has at most {AMOUNT} (?:digits after the decimal point|decimal (?:places|digits))")
def _decimals(found: _Match, thing: Thing, _: Context) -> Iterator[str]:
    yield f"has_decimals({thing.numbers().text}, {amount(found[1])})"


@RULES.add(r"is a power of (?:2|two)")
def _power_of_two(_: _Match, thing: Thing, __: Context) -> list[str]:
    number = thing.numbers().text
    return [f"{number} >= 1", f"{number} & ({number} - 1) == 0"]


@RULES.add(
    r"(?:is|has) (?:only |either |one of |in |from |the |set |values? |integers |following:? |strings )*(.+?)(?: only)?"
)
def _choice(found: _Match, thing: Thing, _: Context) -> Iterator[str]:
    listed = re.sub(r"^[\[{](.*)[\]}]$", r"\1", found[1])
    try:
        options = [
            literals.parse(re.sub(r"(?<=\d)'?s$", "", each))
            for each in split_outside_brackets(listed, r",? ?\b(?:or|and)\b|,")
        ]
    except literals.NotALiteral:
        raise NotUnderstood from None
    is_closed = found[0].startswith("is") or len(options) > 1 or "only" in found[0]
    cell = thing if isinstance(thing.domain, Characters) else thing.cells()
    if not is_closed or (len(options) == 2 and found[1].startswith("[") and domains.is_numeric(cell.domain)):
        raise NotUnderstood  # "has 0" says that there is one, and "in [0, 9]" is a range
    if all(type(each) in (int, float, bool) for each in options) and not _holds_text(cell):
        yield f"{cell.text} in ({', '.join(map(str, options))},)".replace(",)", ")" if options[1:] else ",)")
    elif found[0].startswith("is") and domains.is_text(cell.domain):
        yield f"{cell.text} in {list(map(str, options))}"
    else:
        raise NotUnderstood


def _holds_text(thing: Thing) -> bool:
    return isinstance(domains.nesting(thing.domain)[-1], Characters)


@RULES.add(r"(?:is|has) (?:an? )?binary(?: (?:string|array|matrix|grid)s?)?")
def _binary(_: _Match, thing: Thing, __: Context) -> Iterator[str]:
    yield f"{thing.characters().text} in '01'" if _holds_text(thing) else f"{thing.numbers().text} in (0, 1)"


@RULES.add(r"is (?:an? )?(?:string|word)s?")
def _text(_: _Match, thing: Thing, __: Context) -> list[str]:
    thing.texts()
    return []


@RULES.add(
    r"(?:has no|is without) (?:any |extra )?leading (?:zero(?:e?s)?|0'?s)"
    r"""(,? except (?:for )?(?:the )?(?:number |value )?["']?(?:zero|0)["']?(?: itself)?)?"""
)
def _no_leading_zeros(_: _Match, thing: Thing, __: Context) -> Iterator[str]:
    if domains.is_numeric(thing.domain):
        return
    digits = thing.texts() if _holds_text(thing) else thing
    yield f"len({digits.text}) <= 1 or {digits.text}[0] != {repr('0') if _holds_text(thing) else 0}"


@RULES.add(r"(?:has no|is without) (?:any )?leading (?:or|and|nor) trailing (?:white ?)?spaces?")
def _trimmed(_: _Match, thing: Thing, __: Context) -> Iterator[str]:
    yield f"{thing.texts().text} == {thing.texts().text}.strip()"


@RULES.add(r"has (?:one or more )?words (?:that are )?separated by (?:a |exactly )?(?:single|one) spaces?")
def _single_spaces(_: _Match, thing: Thing, __: Context) -> list[str]:
    return [f"'  ' not in {thing.texts().text}", f"{thing.texts().text} == {thing.texts().text}.strip()"]


@RULES.add(rf"has {COUNT} words?")
def _words(found: _Match, thing: Thing, _: Context) -> Iterator[str]:
    if not domains.is_text(thing.domain):
        raise NotUnderstood
    yield f"len({thing.text}.split()) {counted(found[1], found[2])}"


@RULES.add(r"is (?:an? )?(?:valid|balanced|regular|correct) (?:parenthes[ie]s|brackets?) (?:string|sequence)|is a VPS")
def _balanced(_: _Match, thing: Thing, __: Context) -> Iterator[str]:
    yield f"is_balanced({thing.texts().text})"


@RULES.add(r"is (?:a )?palindrom(?:e|ic)(?: string)?")
def _palindrome(_: _Match, thing: Thing, __: Context) -> Iterator[str]:
    yield f"{thing.texts().text} == {thing.texts().text}[::-1]"


@RULES.add(r"(?:has|may have|is (?:an? )?strings? of) (?!no |at |exactly )(.+)|is (.+?)( strings?| words?)?")
def _alphabet(found: _Match, thing: Thing, _: Context) -> Iterator[str]:
    is_lone = re.fullmatch(r"'.'|\w+", found[1] or "") and found[0].startswith("may")
    if is_lone or re.match(r"(?i)(?:an?|one|some) ", found[1] or ""):
        raise NotUnderstood  # "has a digit" does not rule out the rest
    yield f"{thing.characters().text} in {alphabets.read(found[1] or found[2])}"
    is_one = found[2] and not found[3] and not re.search(r"(?:s|case)$", found[2])
    if is_one and not isinstance(thing.domain, Characters):
        if "[" not in thing.text and not re.match(r"(?i)(?:an?|either|one) ", found[2]):
            raise NotUnderstood
        yield f"len({thing.texts().text}) == 1"
