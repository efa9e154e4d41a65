"""What a sentence is about: "nums1 and nums2", "all the strings of words", "the number of nodes in the tree"."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from counterexample.errors import InvalidInput
from counterexample_orchestrator.problem import domains, expressions
from counterexample_orchestrator.problem.domains import Characters, Domain, Integers, Sequences
from counterexample_orchestrator.problem.notation import split_outside_brackets
from counterexample_orchestrator.problem.phrases.quantifiers import container_in, domain_of
from counterexample_orchestrator.problem.phrases.vocabulary import NotUnderstood, Vocabulary

MEMBER = (
    r"(?:(?:integer|node|node's|input|given) )?(?:elements?|values?|integers?|numbers?|items?|entr(?:y|ies)|members?"
    r"|strings?|words?|characters?|letters?|digits?|pairs?|points?|rows?|cells?|nodes?|intervals?|keys?|names?|ids?"
    r"|coordinates?|positions?|edges?|tuples?|ranges?)"
)
_DETERMINERS = re.compile(r"(?i)(?:(?:all|each|every|both|any|of|the|given|input|original|two|an?(?= \w)) )*")
_KIND = r"(?:array|list|string|tree|matrix|grid|sequence|integer|linked[- ]list|binary tree|permutation)s?"
_ORDINALS = ("first", "second", "third")


class Thing(NamedTuple):
    text: str  # in terms of the parameters, with a free index where it is one of many
    domain: Domain

    @property
    def is_container(self) -> bool:
        return container_in(self.domain) is not None

    def member(self) -> "Thing":
        outer = container_in(self.domain)
        if outer is None or outer.container is dict:
            raise NotUnderstood
        element = outer.element if isinstance(outer, Sequences) else outer.items[0]
        return Thing(f"{self.text}[_m{self.text.count('[')}]", element)

    def down_to(self, fits: Callable[[Domain], bool]) -> "Thing":
        return self if fits(self.domain) else self.member().down_to(fits)

    def numbers(self) -> "Thing":
        return self.down_to(domains.is_numeric)

    def texts(self) -> "Thing":
        return self.down_to(domains.is_text)

    def characters(self) -> "Thing":
        return self.down_to(lambda domain: isinstance(domain, Characters))

    def cells(self) -> "Thing":
        return self.down_to(lambda domain: domains.is_text(domain) or not container_in(domain))


def things(phrase: str, names: Vocabulary) -> list[Thing]:
    """Raises NotUnderstood."""
    for read in (_formula, _measure, _members, _by_kind, _several):
        with suppress(NotUnderstood):
            if found := read(phrase.strip(), names):
                return found
    raise NotUnderstood


def _bare(phrase: str) -> str:
    determiners = _DETERMINERS.match(phrase)
    return phrase[determiners.end() :] if determiners else phrase


def _formula(phrase: str, names: Vocabulary) -> list[Thing]:
    text = re.sub(rf"(?i)^{_KIND} (?=[\w(])|(?<=\w) {_KIND}$", "", _bare(phrase))
    if re.search(r"[\w\])] [A-Za-z]|[<>=]", text) or len(split_outside_brackets(text, ",")) > 1:
        return []
    if re.fullmatch(r"[A-Za-z]{3,}", text) and not names.knows(text) and not names.knows(text[:-1]):
        return []  # a plain word is no name to guess at
    if re.fullmatch(r"\[.*,.*\]", text):
        text = f"({text[1:-1]})"
    try:
        return [_as_thing(each, names) for each in names.resolve(text)]
    except InvalidInput:
        raise NotUnderstood from None


def _as_thing(text: str, names: Vocabulary) -> Thing:
    for owner, width in names.widths.items():
        if text.replace(" ", "") == f"({','.join(f'{owner}[_i][{at}]' for at in range(width))})":
            text = f"{owner}[_i]"
    text = text[1:-1] if re.fullmatch(r"\([\w\[\]]+\)", text) else text
    return Thing(text, domain_of(expressions.parse(text), names.types) or Integers())


def _measure(phrase: str, names: Vocabulary) -> list[Thing]:
    phrase = _bare(phrase)
    total = r"(?:total length|sum of (?:the |all )?lengths?|total number of (?:characters|elements)) (?:of|in|over)"
    if found := re.fullmatch(rf"(?i){total} (.+)", phrase):
        parts = [each if "[" in each.text else each.member() for each in things(found[1], names)]
        return [Thing(" + ".join(f"sum(len({each.text}))" for each in parts), Integers())]
    if found := re.fullmatch(r"(?i)(?:total )?sum of (.+)", phrase):
        return [Thing(f"sum({each.numbers().text})", Integers()) for each in things(found[1], names)]
    counted = r"(?:total )?(?:number|count) of (?:the )?(?:nodes|elements|characters|items|integers)"
    if found := re.fullmatch(rf"(?i)(?:lengths?|sizes?|{counted}) (?:in|of) (.+)", phrase):
        return [Thing(f"len({each.text})", Integers()) for each in things(found[1], names)]
    if re.fullmatch(r"(?i)(?:total )?number of nodes", phrase):
        return [Thing(f"len({each.text})", Integers()) for each in _where(names, _is_nodes)]
    return []


def _members(phrase: str, names: Vocabulary) -> list[Thing]:
    found = re.fullmatch(rf"(?i)({MEMBER})(?: (?:(of|in|from|within|on) )?(.+))?", _bare(phrase))
    if not found:
        return []
    noun = found[1].lower().split()[-1]
    if found[3]:
        owners = things(found[3], names)
        if not found[2]:
            return owners  # "the pairs edges[i]"
    elif noun.startswith("node") or "node" in found[1].lower():
        owners = _where(names, _is_nodes)
    elif noun.startswith(("string", "word")):
        return [] if noun.startswith("word") and _is_one_text(names) else _where(names, domains.is_text)
    else:
        owners = [Thing(name, each) for name, each in names.types.items() if isinstance(each, Sequences)]
        owners = owners if len(owners) == 1 else [each for each in owners if each.text.rstrip("s") == noun.rstrip("s")]
    return [_member_called(noun, owner, owner.text in names.widths) for owner in owners]


def _is_one_text(names: Vocabulary) -> bool:
    """Then "each word" is a part of it."""
    return any(domains.is_text(domain) and not name.lower().startswith("word") for name, domain in names.types.items())


def _member_called(noun: str, owner: Thing, is_rows: bool) -> Thing:
    if noun.startswith(("string", "word", "name")):
        return owner.member().texts()
    if noun.startswith(("character", "letter")):
        return owner.characters()
    if not owner.is_container:
        return owner  # "the values of a[i]"
    if noun.startswith(("integer", "number", "cell", "value", "digit", "element", "entr")) and (
        not is_rows or not noun.startswith("e")
    ):
        return owner.member().cells()
    return owner.member()


def _is_nodes(domain: Domain) -> bool:
    return isinstance(domain, Sequences) and bool(domain.nodes)


def _is_linked(domain: Domain) -> bool:
    return isinstance(domain, Sequences) and domain.nodes == "linked"


def _is_array(domain: Domain) -> bool:
    return isinstance(domain, Sequences) and not domains.is_text(domain)


def _is_grid(domain: Domain) -> bool:
    return len(domains.nesting(domain)) > 2


def _where(names: Vocabulary, fits: Callable[[Domain], bool]) -> list[Thing]:
    found = []
    for name, domain in names.types.items():
        with suppress(NotUnderstood):
            found += [Thing(name, domain).down_to(fits)] if name != "calls" else []
    return found


def _by_kind(phrase: str, names: Vocabulary) -> list[Thing]:
    kinds: tuple[tuple[str, Callable[[Domain], bool]], ...] = (
        (r"(?:binary )?(?:search )?tree|bst", domains.is_tree),
        (r"(?:linked[- ]?)?list", _is_linked),
        (r"array|list|sequence", _is_array),
        (r"string", domains.is_text),
        (r"grid|matrix|board", _is_grid),
        (r"input", lambda _: True),
    )
    for noun, fits in kinds:
        found = re.fullmatch(rf"(?i)(?:({'|'.join(_ORDINALS)}) )?(?:{noun})(s?)", _bare(phrase))
        if found and (candidates := _where(names, fits)):
            if found[1]:
                return candidates[_ORDINALS.index(found[1].lower()) :][:1]
            are_all = found[2] or re.match(r"(?i)each|every|any", phrase) or _is_nodes(candidates[0].domain)
            return candidates if are_all or len(candidates) == 1 else []
    return []


def _several(phrase: str, names: Vocabulary) -> list[Thing]:
    parts = split_outside_brackets(phrase, r",? and |, ?")
    return [thing for part in parts for thing in things(part, names)] if 1 < len(parts) <= 8 else []
