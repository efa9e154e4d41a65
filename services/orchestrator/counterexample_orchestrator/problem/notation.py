"""Mathematical notation as statements write it, turned into the constraint language."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from counterexample.errors import InvalidInput
from counterexample_orchestrator.problem import domains, expressions
from counterexample_orchestrator.problem.constraints import Place
from counterexample_orchestrator.problem.domains import Domain, Sequences
from counterexample_orchestrator.problem.signatures.choice import spelling

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"≤|⩽|≦|=<|&le;|&lt;=|\\leq?(?:slant)?(?![a-z])", "<="),
        (r"≥|⩾|≧|&ge;|&gt;=|\\geq?(?:slant)?(?![a-z])", ">="),
        (r"≠|!==|\\neq?(?![a-z])", "!="),
        (r"&lt;|\\lt(?![a-z])", "<"),
        (r"&gt;|\\gt(?![a-z])", ">"),
        (r"[×·⋅]|\\cdot|\\times|(?<=\d) ?x ?(?=10\b)", "*"),
        (r"[−–]", "-"),
        (r"<sup>(.*?)</sup>|\^\{(.*?)\}", r"^\1\2"),
        (r"</?(?:code|em|strong|b|i|var|li|p)>|[`$]|\\[(),]|\\(?=[_*\[\]])", ""),
        (r"(?<![\w)])\*\*(?=\S)|(?<=\S)\*\*(?![\w(])", ""),
        (r"(?<![\d,])(\d{1,3})((?:,\d{3})+)\b", lambda m: m[1] + m[2].replace(",", "")),
        (r"[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda m: "^" + m[0].translate(_SUPERSCRIPTS)),
        (r"(?<=[\w)]) ?\^ ?(?=[-\w(])", "**"),
        (r"(?<![\w.])(\d+)[eE]\+?(\d{1,2})\b", r"\1*10**\2"),
        (r"\|(\w+(?:\[\w+\])*)\|", r"abs(\1)"),
        (r"\b(\w+(?:\[\w+\])*)\.(?:length|size|len|Length|Count)\b(?:\(\))?", r"len(\1)"),
        (r"\b(?:length|size)\(", "len("),
        (
            r"(?i)\b(?:the )?(?:length|size) of (?:the )?(?:array |list |string )?(\w+(?:\[\w+\])*)(?= *[<>=,]| *$)",
            r"len(\1)",
        ),
        (r"\b(\w+)\.val(?:ue)?\b", r"\1[i]"),
        (r"[ \t]+", " "),
    )
]
_COMPARISON = re.compile(r"(<=|>=|===|==|!=|<|>|=)")
_INDEX_NAMES = frozenset("ijklrc")


class NotUnderstood(Exception):
    pass


def normalise(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()


def split_outside_brackets(text: str, separator: str) -> list[str]:
    parts, depth, start = [], 0, 0
    for match in re.finditer(rf"[(\[{{]|[)\]}}]|'.'|\".\"|({separator})", text):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if match[1] and depth == 0:
            parts.append(text[start : match.start()])
            start = match.end()
    return [part.strip() for part in (*parts, text[start:])]


class Translator:
    """Knows the parameters, and the names that the statement has defined, as in `n == len(grid)`."""

    def __init__(self, types: dict[str, Domain], *, exact_names: bool = False) -> None:
        self.types = types
        self._exact_names = exact_names
        self._aliases: dict[str, str] = {}

    def comparisons(self, text: str) -> list[str]:
        """The expressions for `0 <= a[i], k <= 100` and the like. Raises NotUnderstood."""
        try:
            return self._chain(text)
        except NotUnderstood:
            # Two chains share the line: `1 <= n <= 9, 0 <= k <= n`.
            clauses = split_outside_brackets(text, r"[,;]| and ")
            if len(clauses) == 1:
                raise
            return [expression for clause in clauses for expression in self._chain(clause)]

    def define(self, text: str) -> bool:
        """Learns `n == len(a)` where n is no parameter. Returns whether the text was nothing but that."""
        sides = [side.strip() for side in re.split(r"={1,3}", text)]
        lengths = [side for side in sides if re.fullmatch(r"len\(\w+(\[\w+\])*\)", side)]
        names = [side for side in sides if side.isidentifier() and not self._exact(side) and side not in self._aliases]
        if len(names) != 1 or not lengths or _COMPARISON.search("".join(sides)):
            return False
        self._aliases[names[0]] = lengths[0]
        return len(sides) == 2

    def parameter(self, name: str, *, sequence: bool | None = None) -> str | None:
        """The parameter that a statement means by `name`, which need not be what the code calls it."""
        if (exact := self._exact(name)) or self._exact_names:
            return exact
        if len(self.types) == 1 and sequence is not None:
            ((only, domain),) = self.types.items()
            return only if isinstance(domain, Sequences) == sequence else None
        alike = [each for each in self.types if len(name) > 2 and spelling(each).startswith(spelling(name))]
        sequences = [each for each, domain in self.types.items() if isinstance(domain, Sequences)]
        fitting = alike or (sequences if sequence else [])
        return fitting[0] if len(fitting) == 1 else None

    def _exact(self, name: str) -> str | None:
        alike = [each for each in self.types if spelling(each) == spelling(name)]
        return name if name in self.types else alike[0] if len(alike) == 1 else None

    def _chain(self, text: str) -> list[str]:
        pieces = _COMPARISON.split(text)
        signs = ["==" if sign[0] == "=" else sign for sign in pieces[1::2]]
        groups = [split_outside_brackets(piece, ",| and ") for piece in pieces[::2]]
        if not signs or any(len(group) > 1 and any(map(_is_constant, group)) for group in groups):
            raise NotUnderstood
        if len(groups) == 3 and len(groups[0]) == len(groups[2]) == 1:
            triples = [[groups[0][0], signs[0], middle, signs[1], groups[2][0]] for middle in groups[1]]
        else:
            links = zip(pairwise(groups), signs, strict=True)
            triples = [[left, sign, right] for (lefts, rights), sign in links for left in lefts for right in rights]
        return [self.expression(" ".join(triple)) for triple in triples]

    def expression(self, text: str) -> str:
        """Resolves names, and turns a free index such as the i of `a[i]` into "for every member"."""
        for _ in range(2):  # an alias may be defined by another
            text = re.sub(r"\b[A-Za-z_]\w*\b", lambda name: self._aliases.get(name[0], name[0]), text)
        try:
            rewriter = _Quantifier(self)
            tree = rewriter.visit(expressions.parse(text))
            claim = ast.unparse(tree).replace(" ** ", "**")
            expression = rewriter.place.each(claim.replace(_MEMBER, "@")) if rewriter.place else claim
            if not expressions.Expression(expressions.parse(expression), self.types).names:
                raise NotUnderstood
        except InvalidInput:
            raise NotUnderstood from None
        return expression


_MEMBER = "__member__"


class _Quantifier(ast.NodeTransformer):
    """Replaces the one mention of a member, if there is one, with a placeholder."""

    def __init__(self, translator: Translator) -> None:
        self._translator = translator
        self.place: Place | None = None

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Name("len"), [argument], []):
                return ast.Call(node.func, [self._resolve(argument, wants="sequence")], [])
            case ast.Call(ast.Name("abs"), [ast.Name() | ast.Subscript() as argument], []):
                # |s| is a length, and |x| a magnitude.
                place = self._place(argument, None) or self._place(argument, True)
                measures_length = place and isinstance(self._domain(place), Sequences)
                inner = self._resolve(argument, wants="sequence" if measures_length else "number")
                return ast.Call(ast.Name("len" if measures_length else "abs"), [inner], [])
            case ast.Call(ast.Name("sum" | "min" | "max"), [ast.Name() as argument], []):
                return ast.Call(node.func, [self._resolve(argument, wants="sequence")], [])
        return ast.Call(node.func, [self.visit(argument) for argument in node.args], node.keywords)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return self._resolve(node, wants="number")

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if isinstance(node.slice, ast.Constant):
            return ast.Subscript(self._resolve(node.value, wants="sequence"), node.slice)
        return self._resolve(node, wants="number")

    def _resolve(self, node: ast.expr, wants: str) -> ast.expr:
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant):
            return self.visit(node)  # type: ignore[no-any-return]
        place = self._place(node, wants == "sequence")
        if not place:
            raise NotUnderstood
        if wants == "number":
            # `0 <= nums <= 9` is about the members.
            levels = domains.nesting(self._translator.types[place.parameter])
            place = Place(place.parameter, len(levels) - 1)
            if not any(map(domains.is_numeric, domains.alternatives(levels[-1]))):
                raise NotUnderstood
        elif not any(isinstance(each, Sequences | domains.Fixed) for each in domains.alternatives(self._domain(place))):
            raise NotUnderstood
        if place.depth == 0:
            return ast.Name(place.parameter)
        if self.place:
            raise NotUnderstood  # relating two members is beyond this notation
        self.place = place
        return ast.Name(_MEMBER)

    def _place(self, node: ast.expr, sequence: bool | None) -> Place | None:
        match node:
            case ast.Subscript(inner, ast.Name(index)) if index in _INDEX_NAMES or index not in self._translator.types:
                outer = self._place(inner, True)
                return outer.deeper() if outer else None
            case ast.Name(name):
                if parameter := self._translator.parameter(name):
                    return Place(parameter)
                if owner := next(filter(None, map(self._translator.parameter, _without_index(name))), None):
                    return Place(owner, 1)
                parameter = self._translator.parameter(name, sequence=sequence)
                return Place(parameter) if parameter else None
        return None

    def _domain(self, place: Place) -> Domain:
        levels = domains.nesting(self._translator.types[place.parameter])
        if place.depth >= len(levels):
            raise NotUnderstood
        return levels[place.depth]


def _without_index(name: str) -> Iterator[str]:
    """`a_i` and `ai` are members of `a`."""
    if match := re.fullmatch(r"(\w+?)_?(?:ij|[ij])", name):
        yield match[1]


def _is_constant(text: str) -> bool:
    return not re.search("[A-Za-z]", text)
