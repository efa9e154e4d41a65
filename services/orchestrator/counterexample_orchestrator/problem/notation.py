"""Mathematical notation as statements write it, turned into the constraint language."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from counterexample.errors import InvalidInput
from counterexample_orchestrator.problem import domains, expressions
from counterexample_orchestrator.problem.domains import Domain
from counterexample_orchestrator.problem.phrases.quantifiers import quantify
from counterexample_orchestrator.problem.phrases.typography import normalise
from counterexample_orchestrator.problem.phrases.vocabulary import ANY_ROW, QUOTED, NotUnderstood, Vocabulary

__all__ = ["COMPARISON", "NotUnderstood", "Translator", "normalise", "split_outside_brackets", "without_ellipses"]

COMPARISON = re.compile(r"""(?<!['"])(<=|>=|===|==|!=|<|>|=)""")
_CONNECTIVE = re.compile(r"\b(?:or|not|in|is|if|for)\b")
_MOST_LINKS = 60
_ELLIPSES = (
    (r"\b([A-Za-z]+)_?[01] ?(<=?|>=?) ?(?:\1_?\d ?\2 ?)*\.{2,3} ?\2 ?\1(?:_?\w\b|\[[^\]]+\])", r"\1[i] \2 \1[i+1]"),
    (r"\b([A-Za-z]+)_?[01], ?(?:\1_?\d, ?)*\.{2,3},? ?\1(?:_?\w+|\[[^\]]+\])", r"\1_i"),
)
# Claims about two members of one list that have a name of their own.
_IDIOMS = (
    (r"(\w+)\[(_\w)\] (<=?) \1\[\2 ?\+ ?1\]|(\w+)\[(_\w) ?- ?1\] (<=?) \4\[\5\]", "is_sorted"),
    (r"(\w+)\[(_\w)\] (>=?) \1\[\2 ?\+ ?1\]|(\w+)\[(_\w) ?- ?1\] (>=?) \4\[\5\]", "is_descending"),
)


def split_outside_brackets(text: str, separator: str) -> list[str]:
    parts, depth, start = [], 0, 0
    for match in re.finditer(rf"[(\[{{]|[)\]}}]|{QUOTED}|({separator})", text):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if match[1] and depth == 0:
            parts.append(text[start : match.start()])
            start = match.end()
    return [part.strip() for part in (*parts, text[start:])]


def without_ellipses(text: str) -> str:
    """`a_1, a_2, ..., a_n` is `a_i`."""
    for pattern, replacement in _ELLIPSES if ".." in text else ():
        text = re.sub(pattern, replacement, text)
    return text


class Translator:
    def __init__(self, types: dict[str, Domain], *, exact_names: bool = False) -> None:
        self.types = types
        self.names = Vocabulary(types, exact_names=exact_names)

    def comparisons(self, text: str, start: int = 0) -> list[str]:
        """The expressions for `0 <= a[i], k <= 100` and the like, from position `start` on. Raises NotUnderstood."""
        claims = [claim for chain in _chains(without_ellipses(text)) for claim in _links(chain)]
        if len(claims) > _MOST_LINKS:
            raise NotUnderstood
        return self.expressions(claims, start)

    def expressions(self, claims: list[str], start: int = 0) -> list[str]:
        """Resolves names, and turns a free index such as the i of `a[i]` into "for every member"."""
        resolved = [each for claim in claims for each in self.names.resolve(self._with_products(claim))]
        found = []
        for claim in (each for merged in self._across_fields(resolved) for each in self._idioms(merged)):
            try:
                expression = quantify(expressions.parse(claim), self.types, start)
                if not expressions.Expression(expressions.parse(expression), self.types).names:
                    raise NotUnderstood
            except InvalidInput:
                raise NotUnderstood from None
            found.append(expression)
        return list(dict.fromkeys(found))

    def _with_products(self, claim: str) -> str:
        """`2n`, `n(n - 1)` and `nm` leave out their sign."""

        def product(found: re.Match[str]) -> str:
            if found[1]:
                return f"{found[1]}*"
            is_product = not self.names.knows(found[0]) and all(map(self._is_scalar, found[0]))
            is_power = isinstance(self.types.get(found[0][0]), domains.Floats)  # a flattened x^n
            return ("**" if is_power else "*").join(found[0]) if found[2] and is_product else found[0]

        return re.sub(rf"{QUOTED}|\b(\d+(?=[A-Za-z]\b|\()|[A-Za-z](?=\())|\b([A-Za-z]{{2}})\b", product, claim)

    def _is_scalar(self, name: str) -> bool:
        return name in self.names.sizes or domains.is_numeric(self.types.get(self.names.exact(name) or ""))

    def _across_fields(self, claims: list[str]) -> list[str]:
        """What is said of every field of a row of strings is said of its members, which generators can meet."""
        for owner, width in self.names.widths.items():
            first = f"{owner}[_i][0]"
            for claim in [] if domains.is_numeric(domains.nesting(self.types[owner])[-1]) else list(claims):
                alike = [claim.replace(first, f"{owner}[_i][{position}]") for position in range(width)]
                if first in claim and all(each in claims for each in alike):
                    claims = [*(each for each in claims if each not in alike), claim.replace(first, f"{owner}[_i][_z]")]
        return claims

    def _idioms(self, claim: str) -> Iterator[str]:
        left, _, right = claim.partition(" == ")
        if left == right:
            return
        for pattern, function in _IDIOMS:
            if found := re.fullmatch(pattern, claim):
                name, sign = found[1] or found[4], found[3] or found[6]
                yield from [f"{function}({name})", *([] if "=" in sign else [f"is_distinct({name})"])]
                return
        if found := re.fullmatch(r"len\((\w+)\[_\w+\]\) == len\(\1\[(?:_\w+|0)\]\)", claim):
            yield f"is_rectangular({found[1]})"
        elif (found := re.fullmatch(r"(.*\[_i\].*) != (.*)", claim)) and found[1].replace("[_i]", "[_j]") == found[2]:
            ends = re.fullmatch(r"\((\w+)\[_i\]\[0\], ?\1\[_i\]\[1\]\)", found[1])
            yield f"has_no_repeated_edges({ends[1]}, True)" if ends else f"distinct({found[1]})"
        elif ANY_ROW in claim and sum(name in self.types for name in re.findall(r"\w+", claim)) > 1:
            # Against another part of the input, a shared size is that of the first row, unless it is being set.
            is_set = re.fullmatch(rf"len\(\w+{re.escape(ANY_ROW)}\) == [^_]*", claim)
            yield claim if is_set else claim.replace(ANY_ROW, "[0]")
        else:
            yield claim


def _chains(text: str) -> Iterator[str]:
    """Several may share a line: `1 <= u, v <= n, u != v`."""
    for part in split_outside_brackets(text, ";"):
        chain, *rest = split_outside_brackets(part, r",(?: and )?| and |&&")
        for at, piece in enumerate(rest):
            signs, sides = COMPARISON.findall(chain), COMPARISON.split(piece)
            only_ends_it = at == len(rest) - 1 and len(sides) == 3 and sides[1] == "<=" and _is_constant(sides[2])
            is_complete = (len(signs) > 1 and not only_ends_it) or {"!=", "==", "="} & {*signs}
            meet_at_a_number = _is_constant(COMPARISON.split(chain)[-1]) or _is_constant(sides[0])
            if signs and len(sides) > 1 and (is_complete or meet_at_a_number):
                yield chain
                chain = piece
            else:
                chain += f", {piece}"
        yield chain


def _links(chain: str) -> list[str]:
    pieces = COMPARISON.split(chain)
    signs = ["==" if sign[0] == "=" else sign for sign in pieces[1::2]]
    groups = [split_outside_brackets(piece, ",") for piece in pieces[::2]]
    if _CONNECTIVE.search(re.sub(QUOTED, "", chain)):
        raise NotUnderstood
    if not signs or any(len(group) > 1 and any(map(_is_constant, group)) for group in groups):
        raise NotUnderstood
    is_between = len(groups) == 3 and len(groups[0]) == len(groups[2]) == 1 and not {"==", "!="} & {*signs}
    if is_between and not re.search(r"\[\w ?[-+]", chain):
        return [f"{groups[0][0]} {signs[0]} {middle} {signs[1]} {groups[2][0]}" for middle in groups[1]]
    links, anchors = [], dict[str, str]()
    for is_equality, run in groupby(zip(pairwise(groups), signs, strict=True), lambda link: link[1] == "=="):
        pairs = [(left, sign, right) for (lefts, rights), sign in run for left in lefts for right in rights]
        if is_equality:
            # Each is tied to the simplest, so that `a[i].length == b[j].length == 2` is two plain bounds.
            equals = list(dict.fromkeys(side for left, _, right in pairs for side in (left, right)))
            anchor = min(reversed(equals) if len(equals) == 2 else equals, key=_complexity)
            pairs = [(side, "==", anchor) for side in equals if side != anchor]
            anchors |= {} if _is_constant(anchor) else dict.fromkeys(equals, anchor)
        links += pairs
    # In `n == a[i].length <= 9` the bound is on n too.
    also = [(anchors.get(left, left), sign, anchors.get(right, right)) for left, sign, right in links if sign != "=="]
    return [" ".join(each) for each in dict.fromkeys(links + also)]


def _complexity(side: str) -> tuple[bool, int]:
    return not _is_constant(side), side.count("[")


def _is_constant(text: str) -> bool:
    return not re.search("[A-Za-z]", text)
