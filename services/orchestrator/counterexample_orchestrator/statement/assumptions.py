"""What the examples suggest where the statement is silent.

Signs, non-emptiness and the usual letters are only preferred: zero, negative and empty values stay fair. The shape
(equal lengths, a narrow alphabet, a telling structure) is assumed, so a failure that needs it broken is only a suspect.
"""

import re
import string
from collections.abc import Iterator, Sequence
from itertools import combinations

from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.bounds import Term
from counterexample_orchestrator.spec.constraints import Constraint, Force, Place
from counterexample_orchestrator.spec.domains import Characters, Choices, Domain, Fixed, Integers, Sequences
from counterexample_orchestrator.spec.rows import Rows
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.structures.formats import layout
from counterexample_orchestrator.spec.values import Args, Value, is_number, members
from counterexample_orchestrator.statement import shared_structures
from counterexample_orchestrator.statement.shared_structures import Evidence

_CLASSES = {"LOWERCASE": string.ascii_lowercase, "UPPERCASE": string.ascii_uppercase, "DIGITS": string.digits}
_RANGE_NAMES = (("lo", "hi"), ("low", "high"), ("l", "r"), ("left", "right"), ("start", "end"), ("lower", "upper"))

_ANY_TEXT = re.compile(
    r"(?<!no )(?<!not )(?<!non-)\b(?:unicode|emojis?|code ?points?|(?:any|arbitrary) (?:characters|text))\b"
    r"(?! are not| is not)",
    re.I,
)

_NAMES_AN_ALPHABET = re.compile(r"(?i)\b(?:lower|upper)[- ]?case|\bletters\b|\balphabet|\bdigits\b")
_SPEAKS_OF_NEGATIVES = re.compile(r"(?<!non-)(?<!non )\bnegative|less than (?:0|zero)|<=? ?0\b", re.I)
_INCREASING = re.compile(r"(?<!non-)(?<!non )\b(?:in|de)creasing order", re.I)
_SPEAKS_OF_TIES = re.compile(r"\bnon[- ]?(?:in|de)creasing|\b(?:duplicat|repeat|ties?\b)", re.I)
_AS_A_COUNT = (
    r"\b@[-' ]?th\b|\b(?:size|length|first|last|top|exactly|from [01] (?:up )?to) @\b(?! ?[-+*/])"
    r"|(?<!\bthe )\b@(?<!\ba) (?:times|steps|levels|days|(?:\w+ )?(?:element|item|number|character)s)\b(?! are\b)"
)
_SYMBOL = re.compile(r"""(['"`]|\( )([-+*/%^&|<>=!~]{1,2})(?:\1| \))""")

_Suggestion = tuple[str, Force]


def suggest(
    stated: Space, examples: Sequence[Args], evidence: Evidence, *, relates: bool = True
) -> Iterator[Constraint]:
    """`relates` says whether to suggest what holds between two parameters."""
    suggestions: list[_Suggestion] = []
    columns = {name: [stated.variables(args)[name] for args in examples] for name in stated.names}
    for name, domain in zip(stated.names, stated.domains, strict=True):
        values = columns[name]
        # With no example to go by, a guess about the members could contradict a stated structure.
        is_structured = not examples and any(name in condition.names for condition in stated.conditions)
        for depth, level in enumerate(domains.nesting(domain)):
            if is_structured and depth and not isinstance(level, Sequences):
                break
            values = [value for value in values if _is_of_its_kind(value, level)]
            suggestions += _at(Place(name, depth), level, values, stated, evidence)
            if _are_listed_symbols(level, values, evidence.text):
                break
            values = [part for value in values for part in members(value)] if isinstance(level, Sequences) else []
        yield from _within_rows(name, domain, columns[name], stated, evidence, relates)
    if examples and relates:
        suggestions += _between_parameters(stated, columns, evidence)
    yield from (Constraint(text, "examples" if examples else "guess", force=force) for text, force in suggestions)
    yield from shared_structures.shared(stated, examples, evidence)


def _is_of_its_kind(value: Value, domain: Domain) -> bool:
    """An example with a misplaced bracket is not."""
    return (
        type(value) is domain.container
        if isinstance(domain, Sequences)
        else is_number(value) or not domains.is_numeric(domain)
    )


def _within_rows(
    name: str, domain: Domain, lists: list[Value], stated: Space, evidence: Evidence, relates: bool
) -> Iterator[Constraint]:
    """Each test case, or each call of one method, is like an input of its own."""
    for row in domains.alternatives(domain.element) if isinstance(domain, Sequences) else ():
        if not (isinstance(row, Fixed) and row.container is list and row.items):
            continue
        first = row.items[0]
        rows = Rows(name, first.values[0] if isinstance(first, Choices) and len(first.values) == 1 else None)
        fields = {rows.field(position): item for position, item in enumerate(row.items)}
        shown = [
            tuple(member) for value in lists for member in value if len(member) == len(fields) and rows.has(member)
        ]
        known = stated.row_spaces.get(rows)
        own = (
            [
                stated_of_rows
                for stated_of_rows in known.constraints
                if set(known.fixed).isdisjoint(re.findall(r"\w+", stated_of_rows.expression))
            ]
            if known
            else []
        )
        for constraint in suggest(Space(fields, own), shown, evidence, relates=relates) if rows.layout(domain) else ():
            yield constraint._replace(expression=rows.each(constraint.expression, list(fields)))


def _at(place: Place, domain: Domain, values: list[Value], stated: Space, evidence: Evidence) -> Iterator[_Suggestion]:
    if domains.is_numeric(domain):
        low, _ = stated.range_of(Term(place))
        least = min(values, default=1)
        if low <= -(2**31) and least >= 0:  # A language's own limit states nothing.
            if _counts_something(place, evidence.text):
                yield place.each("@ >= 0"), "assumed"
            yield place.each("@ > 0" if least > 0 else "@ >= 0"), "preferred"
    elif isinstance(domain, Characters) and domain.alphabet is None:
        yield from _of_characters(place, values, evidence)
    elif _are_listed_symbols(domain, values, evidence.text):
        yield place.each(f"@ in {_symbols(evidence.text)!r}"), "assumed"
    elif isinstance(domain, Sequences):
        if domain.min_length == 0 and domain.max_length != 0 and all(values):
            yield place.each("len(@) >= 1"), "preferred"
        if _may_be_strictly_ordered(domain, values, evidence.text):
            yield place.each("is_distinct(@)"), "assumed"
        if domain.container is str:
            yield from ((place.each(template), "assumed") for template in _layouts(values))
        elif domain.container in (list, tuple):
            templates = [*_rows(place, domain, values), *(_record(domain, values) if evidence.is_formal else ())]
            yield from ((place.each(template), "assumed") for template in templates)


def _may_be_strictly_ordered(domain: Sequences, lists: list[Value], statement: str) -> bool:
    """Some authors mean "increasing" to forbid ties, and some do not."""
    is_open = domain.order and not domain.distinct and not domain.nodes and domains.is_numeric(domain.element)
    if not (is_open and _INCREASING.search(statement)) or _SPEAKS_OF_TIES.search(statement):
        return False
    return any(len(shown) > 1 for shown in lists) and all(map(domains.is_distinct, lists))


def _counts_something(place: Place, statement: str) -> bool:
    """ "The n-th term" and "a list of size n" mean nothing for a negative n."""
    is_used_so = not place.depth and re.search(_AS_A_COUNT.replace("@", re.escape(place.parameter)), statement)
    return bool(is_used_so) and not _SPEAKS_OF_NEGATIVES.search(statement)


def _of_characters(place: Place, characters: list[str], evidence: Evidence) -> Iterator[_Suggestion]:
    """Examples are in lowercase letters out of habit. They are not in digits or in four letters by chance."""
    alphabet = _alphabet(characters)
    is_free = not characters or _ANY_TEXT.search(evidence.text)
    is_hinted = evidence.is_formal or any(map(_NAMES_AN_ALPHABET.search, evidence.unread))
    if not is_free and (is_hinted or "CASE" not in alphabet):
        yield place.each(f"@ in {alphabet}"), "assumed"
        return
    unusual = "".join(sorted(set(characters) - set(domains.PRINTABLE)))
    if not is_free:
        yield place.each(f"@ in PRINTABLE{f' + {unusual!r}' if unusual else ''}"), "assumed"
    yield place.each(f"@ in {alphabet}"), "preferred"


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


def _layouts(texts: list[str]) -> Iterator[str]:
    layouts = {layout(text) for text in texts}
    if len(set(texts)) >= 2 and len(layouts) == 1 and re.fullmatch(r"[9a]+([^\w\s][9a]+)+", only := layouts.pop()):
        yield f"layout(@) == {only!r}"


def _record(domain: Sequences, lists: list[Value]) -> Iterator[str]:
    """An author who lists the constraints and leaves out a short list's length means a pair or a triple."""
    lengths = set(map(len, lists))
    if domain.max_length is None and domains.is_numeric(domain.element) and len(lists) > 1 and lengths in ({2}, {3}):
        yield f"len(@) == {max(lengths)}"
        if lengths == {2} and all(low < high for low, high in lists):
            yield from ("is_sorted(@)", "is_distinct(@)")


def _rows(place: Place, domain: Sequences, grids: list[Value]) -> Iterator[str]:
    row = domain.element
    rows = [line for grid in grids for line in grid] if isinstance(row, Sequences) else []
    if len(rows) < 2 or not all(_is_of_its_kind(one, row) for one in rows):
        return
    if not all(map(domains.is_rectangular, grids)) or max(map(len, grids)) < 2:
        return
    assert isinstance(row, Sequences)
    widths = set(map(len, rows))
    is_grid = re.search("grid|mat|board|image", place.parameter.lower())
    square = all(len(line) == len(grid) for grid in grids for line in grid)
    are_characters = row.container is str and widths == {1} and len(rows) > 3
    are_records = len(widths) == 1 and max(widths) <= 3 and not (is_grid or square)
    if (are_characters or are_records) and row.max_length is None:
        if are_characters or row.container is not str:
            yield f"all(len(member) == {max(widths)} for member in @)"
    elif square and place.depth == 0 and row.container is not str and not domain.rectangular and row.max_length is None:
        yield f"all(len(member) == len({place.parameter}) for member in {place.parameter})"
    elif not domain.rectangular:
        yield "is_rectangular(@)"


def _between_parameters(stated: Space, columns: dict[str, list[Value]], evidence: Evidence) -> Iterator[_Suggestion]:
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
                is_bounded = all(stated.range_of(Term(Place(name), True))[1] < 2**31 for name in (first, second))
                is_coincidence = (
                    evidence.is_formal and is_bounded and not re.search("length|size", " ".join(evidence.unread))
                )
                yield f"len({second}) == len({first})", "preferred" if is_coincidence else "assumed"
        elif isinstance(types[first], Sequences) and isinstance(types[second], Integers):
            names_a_length = re.fullmatch(r"n|m|\w*(size|len|length|count)", second.lower())
            if all(len(a) == b for a, b in pairs) and (names_a_length or len({b for _, b in pairs}) > 1):
                yield f"{second} == len({first})", "assumed"
            elif all(0 <= b <= len(a) for a, b in pairs) and re.fullmatch(r"[ijk]|index|idx|pos", second.lower()):
                yield f"{second} {'<' if all(b < len(a) for a, b in pairs) else '<='} len({first})", "preferred"
        elif (first, second) in _RANGE_NAMES and all(is_number(a) and is_number(b) and a <= b for a, b in pairs):
            yield f"{first} <= {second}", "assumed"
