"""Calls and queries with preconditions. Each is a row `[method, argument...]`."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from counterexample_orchestrator.spec.domains import Domain
from counterexample_orchestrator.spec.structures.structure import Structure
from counterexample_orchestrator.spec.values import Value, hashable

Calls = Sequence[Value]
Methods = Collection[Value]


def never_underflows(calls: Calls, adding: Methods, removing: Methods, reading: Methods = ()) -> bool:
    return len(_with_items(calls, adding, removing, reading)) == len(calls)


def uses_added_keys(calls: Calls, adding: Methods, removing: Methods, reading: Methods = ()) -> bool:
    return list(_with_keys(calls, adding, removing, reading)) == list(calls)


def calls_in_order(calls: Calls, positions: Sequence[tuple[Value, int]]) -> bool:
    return _in_order(calls, positions) == list(calls)


def holds_enough(calls: Calls, *terms: Value) -> bool:
    return list(_with_enough(calls, *terms)) == list(calls)


def has_keys(calls: Calls, *methods: Methods) -> bool:
    return list(_with_right_keys(calls, *methods)) == list(calls)


def _with_enough(
    calls: Calls,
    adding: Methods,
    removing: Methods,
    needing: Methods,
    least: int,
    plus_argument: bool = False,
    is_a_set: bool = False,
) -> Iterator[Value]:
    """A call that asks for too many asks for fewer instead, or is dropped."""
    held, size = Counter[Value](), 0
    for call in calls:
        if call[0] in needing and plus_argument and size:
            call = [call[0], (call[1] + least - 1) % size + 1 - least, *call[2:]]
        elif call[0] in needing and (plus_argument or size < least):
            continue
        key = hashable(call[1]) if call[1:] else None
        if call[0] in adding and not (is_a_set and held[key]):
            held[key], size = held[key] + 1, size + 1
        elif call[0] in removing and (held[key] if call[1:] else size):
            held[key], size = held[key] - 1, size - 1
        yield call


def _with_right_keys(
    calls: Calls, adding: Methods, removing: Methods, present: Methods, absent: Methods
) -> Iterator[Value]:
    """A call on a key that is not there gets the newest that is. Any other call that is out of place is dropped."""
    held: dict[Value, Value] = {}
    for call in calls:
        key = hashable(call[1]) if call[1:] else None
        if (call[0] in absent and key in held) or (call[0] in present and not held):
            continue
        if call[0] in present and key not in held:
            key = next(reversed(held))
            call = [call[0], held[key], *call[2:]]
        if call[0] in adding:
            held[key] = call[1]
        elif call[0] in removing:
            held.pop(key, None)
        yield call


def _with_items(calls: Calls, adding: Methods, removing: Methods, reading: Methods = ()) -> list[Value]:
    kept, size = [], 0
    for call in calls:
        if size or not (call[0] in removing or call[0] in reading):
            kept.append(call)
            size += (call[0] in adding) - (call[0] in removing)
    return kept


def _with_keys(calls: Calls, adding: Methods, removing: Methods, reading: Methods = ()) -> Iterator[Value]:
    """A call on a key that is not there gets the newest that is, or is dropped."""
    held, keys = Counter[Value](), {}
    for call in calls:
        if call[0] in adding:
            keys[hashable(call[1])] = call[1]
            held[hashable(call[1])] += 1
        elif call[0] in removing or call[0] in reading:
            if not held:
                continue
            key = hashable(call[1]) if hashable(call[1]) in held else next(reversed(held))
            call = [call[0], keys[key], *call[2:]]
            held[key] -= call[0] in removing
            if not held[key]:
                del held[key]
        yield call


def _in_order(calls: Calls, positions: Sequence[tuple[Value, int]]) -> list[Value]:
    """The same times are handed out in ascending order, each later than the last."""
    at = dict(positions)
    times = sorted(call[at[call[0]]] for call in calls if call[0] in at)
    for index in range(1, len(times)):
        times[index] = max(times[index], times[index - 1] + 1)
    due = iter(times)
    return [[*call[: at[call[0]]], next(due), *call[at[call[0]] + 1 :]] if call[0] in at else call for call in calls]


def _mend_items(_: Domain, calls: Calls, *methods: Methods) -> list[Value]:
    return _with_items(calls, *methods)


def _mend_keys(_: Domain, calls: Calls, *methods: Methods) -> list[Value]:
    return list(_with_keys(calls, *methods))


def _mend_order(_: Domain, calls: Calls, positions: Sequence[tuple[Value, int]]) -> list[Value]:
    return _in_order(calls, positions)


STRUCTURES = (
    Structure(
        never_underflows,
        "never_underflows(calls, adding, removing, reading): given those lists of methods, none removes or reads "
        "while nothing is held",
        _mend_items,
    ),
    Structure(
        uses_added_keys,
        "uses_added_keys(calls, adding, removing, reading): the first argument of a call that removes or reads was "
        "added, and not yet removed",
        _mend_keys,
    ),
    Structure(
        holds_enough,
        "holds_enough(calls, adding, removing, needing, least, plus_argument, is_a_set): a call that needs items finds "
        "at least so many, or that many more than its first argument; a set holds each first argument once",
        lambda _, calls, *terms: list(_with_enough(calls, *terms)),
        is_in_prompts=False,
    ),
    Structure(
        has_keys,
        "has_keys(calls, adding, removing, present, absent): those calls' first argument is in the set, or is not",
        lambda _, calls, *methods: list(_with_right_keys(calls, *methods)),
        is_in_prompts=False,
    ),
    Structure(
        calls_in_order,
        "calls_in_order(calls, [(method, position), ...]): those arguments, counted from 1, strictly increase",
        _mend_order,
    ),
)
