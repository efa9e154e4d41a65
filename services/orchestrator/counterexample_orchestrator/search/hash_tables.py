"""Integer keys on which a hash table takes quadratic time. The same key is looked up again and again."""

from collections.abc import Callable, Iterator
from itertools import chain, cycle, islice, pairwise

# The numbers of buckets through which libstdc++'s unordered containers grow.
_BUCKETS = (541, 1109, 2357, 5087, 10273, 20753, 42043, 85229, 172933)
_SET_SIZES = (2048, 8192, 32768, 131072)
_NEIGHBOURS_IN_A_SET = 10

# It gives that many keys within the bounds, or none if the bounds leave no room.
Attack = Callable[[int, int, int], list[int]]


def against_modulus(modulus: int, count: int, low: int, high: int) -> list[int]:
    """Keys with one remainder share a chain, and those with the next remainders make a run of slots longer."""
    low = max(low, 0)  # Languages differ on the remainder of a negative number.
    if high - low < modulus:
        return []
    classes = (range(first, high + 1, modulus) for first in range(low, low + modulus))
    keys = list(islice(chain.from_iterable(classes), (count + 1) // 2))
    # The last class may be cut short, and the one before it then has the longer chain.
    return _padded(keys, [max(reversed(keys), key=lambda key: (key - low) // modulus)], count)


def against_buckets(count: int, low: int, high: int) -> list[int]:
    """Multiples of the number of buckets share one. Other keys bring the table to that size."""
    best: tuple[range, int] = range(0), 0
    for fewer, buckets in pairwise(_BUCKETS):
        shared = range(low + -low % buckets, high + 1, buckets)[: min(buckets, count // 2)]
        if fewer < count // 2 and len(shared) > len(best[0]):
            best = shared, fewer + 1
    shared, distinct = best
    others = islice((key for key in range(low, high + 1) if key not in shared), max(0, distinct - len(shared)))
    keys = [*others, *shared]
    # Growing reverses the table's order, so the last keys to come before that are the deepest in their bucket.
    return _padded(keys, [key for key in keys[distinct - 20 : distinct - 1] if key in shared], count)


def against_dict(count: int, low: int, high: int) -> list[int]:
    """A dict doubles when two thirds of it are full."""
    sizes = (1 << bits for bits in range(20, 9, -1))
    size = next((size for size in sizes if size // 3 < count * 0.55 and _has_room(size, low, high)), 0)
    return _along_the_probes(count, low, size, size * 2 // 3 - 2, 1) if size else []


def against_set(count: int, low: int, high: int) -> list[int]:
    """A set grows fourfold when three fifths of it are full, and tries the next few slots before it jumps."""
    size = max((size for size in _SET_SIZES if size * 0.15 < count * 0.55 and _has_room(size, low, high)), default=0)
    return _along_the_probes(count, low, size, size * 3 // 5 - 2, _NEIGHBOURS_IN_A_SET) if size else []


def _has_room(size: int, low: int, high: int) -> bool:
    return max(low, 0) + size < high


def _along_the_probes(count: int, low: int, size: int, most_keys: int, neighbours: int) -> list[int]:
    """CPython hashes an integer to itself. Each key takes a slot at which one other key will look for room."""
    victim, slots = max(low, 1), dict[int, None]()
    for slot in islice(_probes(victim, size, neighbours), 2 * size):
        slots[slot] = None
        if len(slots) >= min(most_keys, count * 0.56):
            break
    return _padded([victim + 1 + (slot - victim - 1) % size for slot in slots], [victim], count)


def _probes(key: int, size: int, neighbours: int) -> Iterator[int]:
    slot, perturbation = key % size, key
    while True:
        yield from range(slot, slot + (neighbours if slot + neighbours <= size else 1))
        perturbation >>= 5
        slot = (5 * slot + 1 + perturbation) % size


def _padded(keys: list[int], repeated: list[int], count: int) -> list[int]:
    return [*keys, *islice(cycle(repeated), count - len(keys))] if repeated else []


ATTACKS: dict[str, Attack] = {"buckets": against_buckets, "dict": against_dict, "set": against_set}
