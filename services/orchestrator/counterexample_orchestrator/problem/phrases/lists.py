"""What is said of a list as a whole: its order, its length, its repeats, and where its members come from."""

import re
from collections.abc import Iterator

from counterexample_orchestrator.problem import domains
from counterexample_orchestrator.problem.domains import Characters
from counterexample_orchestrator.problem.notation import NotUnderstood
from counterexample_orchestrator.problem.phrases.context import AMOUNT, COUNT, Context, Rules, amount, counted
from counterexample_orchestrator.problem.phrases.subjects import MEMBER, Thing, things
from counterexample_orchestrator.problem.phrases.values import RANGE, within

RULES = Rules[Thing]()
_Match = re.Match[str]

_UNIQUE = r"(?:pairwise |mutually |all )?(?:unique|distinct|different)"
_ORDER = r"(strictly )?(non[- ]?)?(increasing|decreasing|ascending|descending)"
LITERAL = r"""(-?\d+|'[^']'|"[^"]")(?:'?s)?"""


def _whole(thing: Thing) -> Thing:
    """The list, where a sentence names its members."""
    owner = re.fullmatch(r"(.+)\[_\w+\]", thing.text)
    is_member = owner and ("[_m" in thing.text or not thing.is_container or domains.is_text(thing.domain))
    if owner and is_member:
        return Thing(owner[1], domains.Sequences(thing.domain))
    if not thing.is_container:
        raise NotUnderstood
    return thing


@RULES.add(rf"is {_UNIQUE}(?: from (?:each other|one another))?(?: {MEMBER})?")
def _unique(_: _Match, thing: Thing, __: Context) -> Iterator[str]:
    if rows := re.fullmatch(r"\((\w+)\[_i\]\[0\], ?\1\[_i\]\[1\]\)", thing.text):
        yield f"has_no_repeated_edges({rows[1]}, True)"
    elif of_each := re.fullmatch(r"(\w+\[_[a-z]+\])\[_m\d\]", thing.text):
        yield f"is_distinct({of_each[1]})"
    else:
        yield f"distinct({thing.text})" if "[_" in thing.text else f"is_distinct({_whole(thing).text})"


@RULES.add(
    rf"has (?:only |all )?{_UNIQUE} ({MEMBER})|has no (?:any )?(?:duplicate|repeat)(?:s|e?d|ing)?(?: ({MEMBER}))?"
)
def _no_repeats(found: _Match, thing: Thing, context: Context) -> Iterator[str]:
    noun = found[1] or found[2] or ""
    if noun.startswith("id") or noun.startswith("edge") or (noun.startswith("word") and domains.is_text(thing.domain)):
        yield f"distinct({_field(noun.removesuffix('s'), thing, context)})"
    elif noun.startswith(("char", "letter")):
        yield f"is_distinct({thing.texts().text})"
    elif thing.is_container:
        is_grid = noun.startswith(("value", "integer", "number")) and thing.member().cells() != thing.member()
        yield f"distinct({thing.cells().text})" if is_grid else f"is_distinct({thing.text})"
    else:
        raise NotUnderstood


def _field(name: str, thing: Thing, context: Context) -> str:
    position = context.names.fields.get(name.replace("_", "").lower(), {}).get(thing.text)
    if position is None:
        raise NotUnderstood
    return f"{thing.text}[_i][{position}]"


@RULES.add(
    rf"is (?:an? )?(?:(?:sorted|given|ordered|arranged) ?)?(?:by (\w+) )?(?:in (?:an? )?)?(?:{_ORDER})?"
    r"(?: order| array| sequence| list)?(?: by (\w+))?(?<!is )(?<!is a )(?<!given)"
)
def _sorted(found: _Match, thing: Thing, context: Context) -> Iterator[str]:
    if not found[4] and "sorted" not in found[0]:
        raise NotUnderstood
    whole, key = _whole(thing), found[1] or found[5]
    is_downwards = (found[4] or "").lower().startswith("de") != bool(found[3])
    if key and not _field(key, whole, context).endswith("[0]"):
        raise NotUnderstood
    yield f"{'is_descending' if is_downwards else 'is_sorted'}({whole.text})"
    if found[2]:
        yield f"distinct({_field(key, whole, context)})" if key else f"is_distinct({whole.text})"


@RULES.add(
    r"is (?:an ascending array that is possibly rotated|sorted and (?:possibly )?rotated(?: between 1 and n times)?"
    r"|rotated at some pivot)"
)
def _rotated(_: _Match, thing: Thing, __: Context) -> Iterator[str]:
    yield f"is_rotated({_whole(thing).text})"


@RULES.add(r"is the (pre|in|post)-?order traversal of (?:the|a|the same) (?:binary )?tree")
def _traversal(found: _Match, thing: Thing, context: Context) -> Iterator[str]:
    """Any list is some tree's traversal. It is the two together that restrict."""
    inorder = context.names.exact("inorder")
    if not inorder or (found[1] == "in") != (thing.text == inorder):
        raise NotUnderstood
    if found[1] != "in":
        yield f"is_{found[1]}order({thing.text}, {inorder})"


@RULES.add(r"is a mountain(?: array)?")
def _mountain(_: _Match, thing: Thing, __: Context) -> Iterator[str]:
    yield f"is_mountain({_whole(thing).text})"


@RULES.add(
    r"is a permutation(?: of (?:all )?(?:the )?(?:(?:integers|numbers|values) )?(?:(?:in |from )?(?:the )?(?:range )?)"
    rf"[\[({{]?([01])(?:, ?[12])*(?:,? ?\.{{2,3}},? ?|, ?| to ){AMOUNT}[\])}}]?| of (?:length|size) {AMOUNT})?"
)
def _permutation(found: _Match, thing: Thing, context: Context) -> Iterator[str]:
    name = _whole(thing).text
    yield context.first_allowed(*(f"is_permutation({name}, {first})" for first in found[1] or "10"))
    last = found[2] or found[3]
    if last and (not re.fullmatch(r"n(?: ?- ?1)?", last) or context.names.knows("n")):
        size = last if found[1] != "0" else re.sub(r" ?- ?1$", "", last) if re.search(r"- ?1$", last) else f"{last} + 1"
        yield f"len({name}) == {size}"


@RULES.add(r"is (?:a permutation|an anagram|a rearrangement) of (.+)")
def _rearranged(found: _Match, thing: Thing, context: Context) -> Iterator[str]:
    for other in things(found[1], context.names):
        yield from (f"len({thing.text}) == len({other.text})", f"is_anagram({thing.text}, {_whole(other).text})")


@RULES.add(
    r"(?:is (?:also )?(not )?(?:(?:present|contained|found) in|in|(?:equal to )?(?:an?|one of the) \w+ (?:of|in|from))"
    r"|(not )?(?:also )?(?:appears?|exists?|occurs?) in) (.+)"
)
def _among(found: _Match, thing: Thing, context: Context) -> Iterator[str]:
    for other in things(found[3], context.names):
        member = other.member().domain
        item = thing.down_to(lambda domain: type(domain) is type(member))  # noqa: B023
        yield f"{item.text} {'not in' if found[1] or found[2] else 'in'} {other.text}"


@RULES.add(r"is a subset of (.+)")
def _subset(found: _Match, thing: Thing, context: Context) -> Iterator[str]:
    yield from (f"{thing.member().text} in {other.text}" for other in things(found[1], context.names))


@RULES.add(r"is (?:an? )?(?:non[- ]?|not |never )empty(?: (?:string|array|list)s?)?")
def _not_empty(_: _Match, thing: Thing, __: Context) -> Iterator[str]:
    yield f"len({thing.text}) >= 1"


@RULES.add(rf"(?:is of|has)(?: an?)? (?:length|size)(?: of)? (?:{RANGE}|{COUNT}|{AMOUNT})")
def _length(found: _Match, thing: Thing, _: Context) -> Iterator[str]:
    length = f"len({thing.text})"
    if found[8] or found[6]:
        yield f"{length} {counted(found[6], found[7]) if found[6] else f'== {amount(found[8])}'}"
    else:
        yield within(found, length)


@RULES.add(r"(?:is of|has) (?:an )?(even|odd) (?:length|size)")
def _parity(found: _Match, thing: Thing, _: Context) -> Iterator[str]:
    yield f"len({thing.text}) % 2 == {int(found[1] == 'odd')}"


@RULES.add(r"(?:is of|is|has) (?:the )?(?:same|equal) (?:length|size)s? (?:as|to) (.+)")
def _as_long_as(found: _Match, thing: Thing, context: Context) -> Iterator[str]:
    yield from (f"len({thing.text}) == len({other.text})" for other in things(found[1], context.names))


@RULES.add(rf"has {COUNT} (?:({_UNIQUE}) )?(?:elements?|values?|integers?|numbers?|items?|characters?|nodes?)")
def _count(found: _Match, thing: Thing, _: Context) -> Iterator[str]:
    yield f"len({f'set({thing.text})' if found[3] else thing.text}) {counted(found[1], found[2])}"


@RULES.add(
    rf"has {COUNT} (?:(?:occurrences? of|cells? with(?: the)? value|character) )?"
    rf"(?:{LITERAL}|(positive|negative|zero)(?: \w+)?)"
)
def _occurrences(found: _Match, thing: Thing, _: Context) -> Iterator[str]:
    is_text = isinstance(domains.nesting(thing.domain)[-1], Characters)
    if found[3] and is_text:
        test = f"{thing.characters().text} == {found[3].strip(chr(34) + chr(39))!r}"
    else:
        comparison = {"positive": "> 0", "negative": "< 0"}.get(found[4], f"== {found[3] or 0}")
        test = f"{thing.numbers().text} {comparison}"
    how_many = counted(found[1], found[2])
    yield f"any({test})" if how_many == ">= 1" else f"sum({test}) {how_many}"


@RULES.add(r"has no (?:the value )?(-?\d+|[a-z])")
def _lacks(found: _Match, thing: Thing, _: Context) -> Iterator[str]:
    number = f"_{found[1]}" if f"[_{found[1]}]" in thing.text else found[1]
    yield f"{thing.numbers().text} != {number}"


@RULES.add(r"is (?:a )?symmetric(?: matrix)?")
def _symmetric(_: _Match, thing: Thing, __: Context) -> Iterator[str]:
    yield f"{thing.text}[_i][_j] == {thing.text}[_j][_i]"


@RULES.add(r"is (?:an? )?(?:valid )?(?:binary search trees?|BSTs?)")
def _search_tree(_: _Match, thing: Thing, context: Context) -> Iterator[str]:
    if not domains.is_tree(thing.domain):
        raise NotUnderstood
    yield from search_tree(thing.text, context)


def search_tree(name: str, context: Context) -> Iterator[str]:
    yield f"is_sorted({name})"
    allows_repeats = re.search(
        r"(?i)with duplicates|than or equal to the node's|may (?:have|contain) dup", context.statement
    )
    if not allows_repeats and context.examples_allow(f"is_distinct({name})"):
        yield f"is_distinct({name})"
