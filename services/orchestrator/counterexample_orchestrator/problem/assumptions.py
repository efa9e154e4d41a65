"""What the examples suggest where the statement is silent.

Signs and non-emptiness are only preferred: zero, negative and empty values stay fair. Structure (order,
distinctness, alphabet, equal lengths) is assumed, so a failure that needs it broken is a note and not a claim.
"""

import math
import re
import string
from collections.abc import Iterator, Sequence
from itertools import combinations

from counterexample_orchestrator.problem import domains
from counterexample_orchestrator.problem.constraints import Constraint, Force, Place
from counterexample_orchestrator.problem.domains import Characters, Choices, Domain, Fixed, Integers, Sequences
from counterexample_orchestrator.problem.expressions import is_balanced, layout
from counterexample_orchestrator.problem.facts import Term
from counterexample_orchestrator.problem.rows import Rows
from counterexample_orchestrator.problem.space import Space
from counterexample_orchestrator.problem.values import Args, Value, hashable, is_number, members

_CLASSES = {"LOWERCASE": string.ascii_lowercase, "UPPERCASE": string.ascii_uppercase, "DIGITS": string.digits}
_RANGE_NAMES = (("lo", "hi"), ("low", "high"), ("l", "r"), ("left", "right"), ("start", "end"), ("lower", "upper"))

# Words that show that the problem is about the very structure that its examples happen to have.
_ABOUT_ORDER = re.compile(r"\b(?:sort|sorts|sorting|unsorted|unordered|any order|not (?:necessarily )?sorted)\b", re.I)
_ABOUT_REPEATS = re.compile(
    r"\b(?:duplicat|repeat|more than once|ties?\b|occurr|frequen|same (?:value|number|element))", re.I
)

_ANY_TEXT = re.compile(
    r"(?<!no )(?<!not )(?<!non-)\b(?:unicode|emojis?|code ?points?|(?:any|arbitrary) (?:characters|text))\b"
    r"(?! are not| is not)",
    re.I,
)

_FORMAL = re.compile(r"^[#*_ \t]*(?:constraints|input)[*_: \t]*$", re.I | re.M)
_HINTS_AT_ORDER = re.compile(
    r"sorted|creas|scending|\border|monoton|\+ ?1[]}]? ?(?:>|\\g|≥)|(?:<|\\le|≤)[^\n]{0,16}(?:\+ ?1|_\{?2)|search", re.I
)
_HINTS_AT_DISTINCTNESS = re.compile(
    r"distinct|unique|differ|duplicat|permut|twice|once|same|no two|creas|≠|!=|\\neq?\b|\bset\b|search", re.I
)

_SYMBOL = re.compile(r"""(['"`]|\( )([-+*/%^&|<>=!~]{1,2})(?:\1| \))""")

_Suggestion = tuple[str, Force]


def suggest(stated: Space, examples: Sequence[Args], statement: str, *, relates: bool = True) -> Iterator[Constraint]:
    """`relates`: whether to suggest what holds between two parameters."""
    suggestions: list[_Suggestion] = []
    columns = {name: [stated.variables(args)[name] for args in examples] for name in stated.names}
    for name, domain in zip(stated.names, stated.domains, strict=True):
        values = columns[name]
        for depth, level in enumerate(domains.nesting(domain)):
            values = [each for each in values if _is_of_its_kind(each, level)]
            suggestions += _at(Place(name, depth), level, values, stated, statement)
            if _are_listed_symbols(level, values, statement):
                break
            values = [part for value in values for part in members(value)] if isinstance(level, Sequences) else []
        suggestions += _within_rows(name, domain, columns[name], stated, statement, relates)
    if examples and relates:
        suggestions += _between_parameters(stated, columns)
    return (Constraint(text, "examples" if examples else "guess", force=force) for text, force in suggestions)


def _is_of_its_kind(value: Value, domain: Domain) -> bool:
    """An example with a misplaced bracket is not."""
    return (
        type(value) is domain.container
        if isinstance(domain, Sequences)
        else is_number(value) or not domains.is_numeric(domain)
    )


def _within_rows(
    name: str, domain: Domain, lists: list[Value], stated: Space, statement: str, relates: bool
) -> Iterator[_Suggestion]:
    """Each test case, or each call of one method, is like an input of its own."""
    for row in domains.alternatives(domain.element) if isinstance(domain, Sequences) else ():
        if not (isinstance(row, Fixed) and row.container is list and row.items):
            continue
        first = row.items[0]
        rows = Rows(name, first.values[0] if isinstance(first, Choices) and len(first.values) == 1 else None)
        fields = {rows.field(position): item for position, item in enumerate(row.items)}
        shown = [tuple(each) for value in lists for each in value if len(each) == len(fields) and rows.has(each)]
        known = stated.row_spaces.get(rows)
        own = (
            [each for each in known.constraints if set(known.fixed).isdisjoint(re.findall(r"\w+", each.expression))]
            if known
            else []
        )
        for constraint in suggest(Space(fields, own), shown, statement, relates=relates) if rows.layout(domain) else ():
            yield rows.each(constraint.expression, list(fields)), constraint.force


def _at(place: Place, domain: Domain, values: list[Value], stated: Space, statement: str) -> Iterator[_Suggestion]:
    if domains.is_numeric(domain):
        low, _ = stated.range_of(Term(place))
        least = min(values, default=1)
        if low <= -(2**31) and least >= 0:  # a language's own limit states nothing
            yield place.each("@ > 0" if least > 0 else "@ >= 0"), "preferred"
    elif isinstance(domain, Characters) and domain.alphabet is None:
        yield (
            place.each(f"@ in {_alphabet(values)}"),
            "assumed" if values and not _ANY_TEXT.search(statement) else "preferred",
        )
    elif _are_listed_symbols(domain, values, statement):
        yield place.each(f"@ in {_symbols(statement)!r}"), "assumed"
    elif isinstance(domain, Sequences):
        if domain.min_length == 0 and domain.max_length != 0 and all(values):
            yield place.each("len(@) >= 1"), "preferred"
        if domain.container is str:
            yield from ((place.each(template), "assumed") for template in _text_structure(values))
        elif domain.container in (list, tuple):
            # An author who lists bounds for a parameter would likely have listed its structure too.
            bounded = any(
                re.search(rf"\b{place.parameter}\b", each.expression)
                for each in stated.constraints
                if each.source != "language"
            )
            is_formal = domain.max_length is not None and _FORMAL.search(statement)
            for template in _order(domain, values, bounded, statement):
                # In a statement that lists its constraints, no structure goes without a word.
                hint = _HINTS_AT_DISTINCTNESS if "distinct" in template else _HINTS_AT_ORDER
                yield place.each(template), "preferred" if is_formal and not hint.search(statement) else "assumed"
            yield from ((place.each(template), "assumed") for template in _rows(place, domain, values))


def _symbols(statement: str) -> list[str]:
    return list(dict.fromkeys(match[2] for match in _SYMBOL.finditer(statement)))


def _are_listed_symbols(domain: Domain, values: list[Value], statement: str) -> bool:
    """Operators, say. The statement may list more of them than its examples use."""
    return domains.is_text(domain) and len(values) > 1 and all(map(_symbols(statement).__contains__, values))


def _alphabet(characters: list[str]) -> str:
    """Whole classes, unless the examples keep to a few characters of one, as in "0110" or "GATTACA"."""
    parts, rest = [], set(characters)
    for name, alphabet in _CLASSES.items():
        seen = [character for character in characters if character in alphabet]
        kinds = set(seen)
        few = 2 <= len(kinds) <= 4 and len(seen) >= (2 if kinds == {"0", "1"} else 5) * len(kinds)
        if kinds and not (few and not "".join(sorted(kinds)).lower().startswith("ab")):
            parts.append(name)
            rest -= kinds
    if rest:
        parts.append(repr("".join(sorted(rest))))
    return " + ".join(parts) or "LOWERCASE"


def _text_structure(texts: list[str]) -> Iterator[str]:
    if sum(text.count(opener) for text in texts for opener in "([{") >= 2 and all(map(is_balanced, texts)):
        yield "is_balanced(@)"
    layouts = {layout(text) for text in texts}
    if len(set(texts)) >= 2 and len(layouts) == 1 and re.fullmatch(r"[9a]+([^\w\s][9a]+)+", only := layouts.pop()):
        yield f"layout(@) == {only!r}"


def _order(domain: Sequences, lists: list[Value], bounded: bool, statement: str) -> Iterator[str]:
    lists = list({hashable(each): each for each in lists}.values())
    sizes = [len(set(map(hashable, each))) for each in lists]
    comparable = domains.is_numeric(domain.element) or domains.is_text(domain.element)
    if not comparable or max(sizes, default=0) < 3:
        return
    # The odds against lists of these sizes being in order by chance.
    odds = math.prod(math.factorial(min(size, 10)) for size in sizes)
    if domain.order is None and odds >= (50 if bounded else 6) and not _ABOUT_ORDER.search(statement):
        if all(map(domains.is_sorted, lists)):
            yield "is_sorted(@)"
        elif all(domains.is_sorted(each, "descending") for each in lists):
            yield "is_descending(@)"
    telling = sum(sizes) >= (12 if bounded else 3) and not _ABOUT_REPEATS.search(statement)
    if not domain.distinct and telling and all(map(domains.is_distinct, lists)):
        yield "is_distinct(@)"


def _rows(place: Place, domain: Sequences, grids: list[Value]) -> Iterator[str]:
    row = domain.element
    rows = [each for grid in grids for each in grid] if isinstance(row, Sequences) else []
    if len(rows) < 2 or not all(map(domains.is_rectangular, grids)) or max(map(len, grids)) < 2:
        return
    assert isinstance(row, Sequences)
    widths = set(map(len, rows))
    is_grid = re.search("grid|mat|board|image", place.parameter.lower())
    square = all(len(each) == len(grid) for grid in grids for each in grid)
    if len(widths) == 1 and max(widths) <= 3 and not (is_grid or square) and row.max_length is None:
        if row.container is not str or (widths == {1} and len(rows) > 3):
            yield f"all(len(member) == {max(widths)} for member in @)"
    elif square and place.depth == 0 and row.container is not str and not domain.rectangular and row.max_length is None:
        yield f"all(len(member) == len({place.parameter}) for member in {place.parameter})"
    elif not domain.rectangular:
        yield "is_rectangular(@)"


def _between_parameters(stated: Space, columns: dict[str, list[Value]]) -> Iterator[_Suggestion]:
    types = dict(zip(stated.names, stated.domains, strict=True))
    related = [{relation.term.place.parameter, *relation.limit.names} for relation in stated.relations]
    for first, second in combinations(stated.names, 2):
        if any({first, second} <= names for names in related):
            continue
        if isinstance(types[second], Sequences) and not isinstance(types[first], Sequences):
            first, second = second, first
        pairs = list(zip(columns[first], columns[second], strict=True))
        if isinstance(types[first], Sequences) and isinstance(types[second], Sequences):
            if all(len(a) == len(b) for a, b in pairs) and any(len(a) > 1 for a, _ in pairs):
                yield f"len({second}) == len({first})", "assumed"
        elif isinstance(types[first], Sequences) and isinstance(types[second], Integers):
            names_a_length = re.fullmatch(r"n|m|\w*(size|len|length|count)", second.lower())
            if all(len(a) == b for a, b in pairs) and (names_a_length or len({b for _, b in pairs}) > 1):
                yield f"{second} == len({first})", "assumed"
            elif all(0 <= b <= len(a) for a, b in pairs) and re.fullmatch(r"[ijk]|index|idx|pos", second.lower()):
                yield f"{second} {'<' if all(b < len(a) for a, b in pairs) else '<='} len({first})", "preferred"
        elif (first, second) in _RANGE_NAMES and all(is_number(a) and is_number(b) and a <= b for a, b in pairs):
            yield f"{first} <= {second}", "assumed"
