"""How often values occur: one character in a grid, a majority, or every member but a few."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Characters, Choices, Domain, Integers
from counterexample_orchestrator.spec.structures.structure import Structure, like
from counterexample_orchestrator.spec.values import Value


def occurs(values: Sequence[Value], member: Value, least: int, most: int | None = None) -> bool:
    times = _cells(values).count(member)
    return least <= times and (most is None or times <= most)


def has_majority(values: Sequence[Value]) -> bool:
    return 2 * max(Counter(values).values(), default=0) > len(values)


def each_occurs(values: Sequence[Value], times: int, singles: int = 0) -> bool:
    tallies = Counter(Counter(values).values())
    return tallies[1] == singles and set(tallies) <= {1, times}


def _is_grid(values: Sequence[Value]) -> bool:
    return not isinstance(values, str) and bool(values) and isinstance(values[0], str | list | tuple)


def _cells(values: Sequence[Value]) -> list[Value]:
    return [cell for row in values for cell in row] if _is_grid(values) else list(values)


def _other_cells(domain: Domain) -> Sequence[Value]:
    """The last of a listed alphabet is the likeliest to have no count of its own."""
    match domains.nesting(domain)[-1]:
        case Characters(alphabet):
            return (alphabet or "ab")[::-1]
        case Choices(values):
            return values
        case Integers(low, _):
            return [low or 0, (low or 0) + 1]
    return []


def _with_count(domain: Domain, values: Sequence[Value], member: Value, least: int, most: int | None = None) -> Value:
    cells = _cells(values)
    rng = Random(f"{member}{cells[:50]}")
    places = [at for at, cell in enumerate(cells) if cell == member]
    others = Counter(cell for cell in cells if cell != member)
    if len(places) < least:
        # The commonest value gives way, so that the counts of the rare ones still hold.
        free = [at for at, cell in enumerate(cells) if cell != member]
        rng.shuffle(free)
        for at in sorted(free, key=lambda at: others[cells[at]] == 1)[: least - len(places)]:
            cells[at] = member
    elif most is not None:
        spare = next(cell for cell in (*_other_cells(domain), *others, member) if cell != member or not others)
        filler = max(others, key=others.__getitem__) if others and max(others.values()) > 1 else spare
        for at in rng.sample(places, len(places) - most):
            cells[at] = filler
    if not _is_grid(values):
        return like(values, cells)
    remaining = iter(cells)
    return [like(row, [next(remaining) for _ in row]) for row in values]


def _with_majority(_: Domain, values: Sequence[Value]) -> Value:
    leader = Counter(values).most_common(1)[0][0]
    others = [at for at, value in enumerate(values) if value != leader]
    changed = set(Random(repr(values[:50])).sample(others, len(others) - (len(values) - 1) // 2))
    return like(values, (leader if at in changed else value for at, value in enumerate(values)))


def _with_equal_counts(_: Domain, values: Sequence[Value], times: int, singles: int = 0) -> Value:
    kinds = [value for value, _ in Counter(values).most_common()][::-1]
    members = [*kinds[:singles], *kinds[singles:][: (len(values) - singles) // times] * times]
    Random(repr(values[:50])).shuffle(members)
    return like(values, members)


def _without_a_value(values: Sequence[Value], *_: int) -> Iterator[Value]:
    """All the copies of a value must go together."""
    for gone in dict.fromkeys(values):
        yield like(values, (value for value in values if value != gone))


STRUCTURES = (
    Structure(
        occurs,
        "occurs(a, x, least, most): x occurs that often in the list, string or grid; most may be None",
        _with_count,
    ),
    Structure(has_majority, "has_majority(a): one value fills more than half of `a`", _with_majority),
    Structure(
        each_occurs,
        "each_occurs(a, times, singles): `singles` values occur once, and every other one `times` times",
        _with_equal_counts,
        shrink=_without_a_value,
    ),
)
