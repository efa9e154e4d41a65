from random import Random

import pytest

from counterexample_orchestrator.search.order import size
from counterexample_orchestrator.search.shrinking.shrinker import shrink
from tests.support.specs import spec_of

LIST, POSITIVE = "a: list[int]", "all(1 <= x <= 10**9 for x in a)"


def noise(length, planted=None):
    values = Random(0).choices(range(10**6, 10**9), k=length)
    for at, value in (planted or {}).items():
        values[at] = value
    return values


def straddles(text, word):
    return word in text and not any(word in text[at : at + 4096] for at in range(0, len(text), 4096))


# The parameters, their requirements, what fails, a maker of the start, and where shrinking must end.
CASES = {
    "a length": (LIST, [POSITIVE], lambda a: len(a) > 46341, lambda: (noise(10**5),), ([1] * 46342,)),
    "one value in a million": (LIST, [POSITIVE], lambda a: 777 in a, lambda: (noise(10**6, {612345: 777}),), ([777],)),
    "scattered values": (
        LIST,
        [POSITIVE],
        lambda a: {555, 666, 777} <= set(a),
        lambda: (noise(10**5, {100: 777, 50123: 555, 91000: 666}),),
        ([555, 666, 777],),
    ),
    "a large sum": (
        LIST,
        [POSITIVE],
        lambda a: sum(a) >= 10**13,
        lambda: (noise(10**5, {5: 10**9}),),
        ([10**9] * 10**4,),
    ),
    "many distinct values": (
        LIST,
        [POSITIVE],
        lambda a: len(set(a)) >= 6000,
        lambda: (noise(10**5),),
        (list(range(1, 6001)),),
    ),
    "a number beside a list that stays long": (
        "a: list[int], k: int",
        [POSITIVE, "1 <= k <= len(a)"],
        lambda a, k: len(a) > 20000 and k >= 77,
        lambda: (noise(10**5), 54321),
        ([1] * 20001, 77),
    ),
    "parallel lists and their count": (
        "n: int, a: list[int], b: list[int]",
        ["len(a) == n", "len(b) == n"],
        lambda n, _, b: n > 6000 and b[-1] == 777,
        lambda: (20000, noise(20000), noise(20000, {-1: 777})),
        (6001, [0] * 6001, [0] * 6000 + [777]),
    ),
    "a block boundary": (
        "s: str",
        [],
        lambda s: straddles(s, "yz"),
        lambda: ("bcd" * 4095 + "cdyz" + "c" * 50000,),
        ("a" * 4095 + "yz",),
    ),
}


@pytest.mark.parametrize(("parameters", "require", "fails", "start", "minimum"), CASES.values(), ids=CASES)
def test_a_long_input_reaches_its_minimum_in_bounded_work(parameters, require, fails, start, minimum):
    space, sent = spec_of(parameters, require=require).allowed, []

    def first_failing(candidates):
        assert all(map(space.contains, candidates))
        sent.extend(map(size, candidates))
        return next((args for args in candidates if fails(*args)), None)

    *_, end = shrink(start(), space, first_failing)
    is_minimum = end == minimum  # apart, since pytest would take minutes to show how two long lists differ
    assert is_minimum, size(end)
    assert sum(sent) < 6_000_000
