"""Inputs that are built against a hash, a hash table or a pivot."""

from functools import partial
from itertools import accumulate
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from counterexample_orchestrator.search import hash_tables, patterns
from counterexample_orchestrator.search.families import collisions
from counterexample_orchestrator.search.growth_patterns import Patterned
from counterexample_orchestrator.search.hash_collisions import Hash, difference
from counterexample_orchestrator.spec.domains import TEXT, Fixed, Integers
from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.statement.submission import Submission
from counterexample_orchestrator.statement.understanding import understand
from tests.support.in_process import attack
from tests.support.specs import spec_of

WORDS = 'f("ab", "ba") -> False\nConstraints:\n- 1 <= len(a), len(b) <= 30\n- a and b consist of lowercase letters.'
HASHING = """
    def key(word):
        h = 0
        for letter in word:
            h = (h * 131 + ord(letter)) {}
        return len(word), h
    def f(a: str, b: str): return key(a) == key(b)
"""


def hashed(members, target):
    return sum(member * target.base**at for at, member in enumerate(reversed(members))) % target.modulus


@settings(max_examples=20)
@given(st.integers(2, 10**6), st.sampled_from([10**9 + 7, 2**32, 2**61 - 1, 2**64]), st.booleans())
def test_a_difference_within_the_alphabet_leaves_the_hash_as_it_was(base, modulus, is_mirrored):
    target = Hash(base, modulus)
    found = difference(target, 25, 100, is_mirrored=is_mirrored)
    assert 0 < max(map(abs, found)) <= 25
    whole = found + [0] * len(found) * is_mirrored
    assert hashed(whole, target) == (hashed(whole[::-1], target) if is_mirrored else 0)


def test_two_symbols_are_enough_and_two_hashes_fall_together():
    one, other = Hash(31, 10**9 + 7), Hash(53, 998244353)
    found = difference(one.beside(other), 1, 5000)
    assert (set(found), hashed(found, one), hashed(found, other)) == ({-1, 0, 1}, 0, 0)
    assert difference(one, 1, 10) is None


@pytest.mark.parametrize("reduction", ["% (10**9 + 7)", "& 0xFFFFFFFF"])
def test_a_trusted_hash_is_broken_by_its_own_constants(reduction):
    files = HASHING.format(reduction), "def f(a, b): return a == b", WORDS
    result = attack(*files, runs=4000)
    assert (result["stats"]["found_by"], result["counterexample"]["actual"]) == ("collisions", "True")
    assert "built against the solution's own hash" in result["notes"][-1]


@pytest.mark.parametrize(("table", "make"), [("dict", dict.fromkeys), ("set", set)])
def test_keys_fill_the_table_to_the_size_that_they_were_made_for(table, make):
    keys = hash_tables.ATTACKS[table](20_000, 1, 10**9)
    *chain, victim = dict.fromkeys(keys)
    size, neighbours = {"dict": (32768, 1), "set": (32768, 10)}[table]
    assert (len(keys), keys.count(victim) > 8000, min(keys) >= 1) == (20_000, True, True)
    assert size * {"dict": 2, "set": 16}[table] < make(keys).__sizeof__() < size * 24
    taken = {key % size for key in chain}
    probes = enumerate(hash_tables._probes(victim, size, neighbours))
    assert next(count for count, slot in probes if slot not in taken) >= len(chain)


def test_keys_share_a_bucket_and_keep_to_their_bounds():
    keys = hash_tables.against_buckets(100_000, 1, 10**9)
    assert (len(keys), {key % 42043 for key in keys}) == (100_000, {0})
    assert 20753 < len(set(keys)) <= 42043
    assert max(keys) <= 10**9
    assert hash_tables.against_dict(100_000, 1, 100) == hash_tables.against_buckets(100_000, 1, 100) == []


def test_a_middle_pivot_is_always_the_largest_member():
    ranks = patterns.RUNS["middle last"](200, Random(0))
    for last in range(199, 1, -1):
        assert ranks[last // 2] == last
        ranks[last // 2] = ranks[last]
    assert sorted(patterns.RUNS["median last"](203, Random(0))) == list(range(203))


@pytest.mark.parametrize(
    ("reference", "is_attacked"),
    [(None, False), ("def f(a): return len(set(a))", False), ("def f(a): return len(sorted(a))", True)],
)
def test_a_functions_table_is_attacked_only_where_the_reference_does_without_one(reference, is_attacked):
    solution = TextFile("solution.py", "def f(a: list[int]): return len(set(a))")
    spec = understand(Submission(solution, reference=reference and TextFile("reference.py", reference)))
    assert bool(collisions.worst_cases(spec, 1000)) == is_attacked


def aimed_tables(source, reference="def f(a): return sorted(a)"):
    files = TextFile("solution.py", f"def f(a: list[int]):\n    {source}"), TextFile("reference.py", reference)
    genes = collisions.worst_cases(understand(Submission(files[0], reference=files[1])), 1000)
    return [own["table"].args[0] for own in genes if "table" in own and not own["is_summed"]]


@pytest.mark.parametrize(
    ("source", "sizes"),
    [
        ("t = [0] * 20011; t[a[0] % 20011] = 1", [20011]),
        ("at = a[0] * 2654435761 & 4095; return a[at]", [4096]),
        ("return a[a[0] % len(a)]", [65536, 1000]),
        ("return sum(a) % 20011", []),
    ],
)
def test_the_size_of_a_programs_own_table_is_guessed(source, sizes):
    assert aimed_tables(source) == sizes
    assert aimed_tables(source, f"def f(a): {source}") == []


def test_keys_crowd_one_chain_and_one_run_of_slots():
    keys = hash_tables.against_modulus(101, 100, -5, 2000)
    distinct = list(dict.fromkeys(keys))
    assert (len(keys), len(distinct), {key % 101 for key in keys}) == (100, 50, {0, 1, 2})
    assert [key for key in distinct if key % 101 == keys[-1] % 101][19:] == [keys[-1]]
    assert hash_tables.against_modulus(101, 100, 0, 100) == []


@pytest.mark.parametrize(
    ("parameters", "requirement", "keys_of"),
    [
        ("a: list[int]", "all(0 <= x <= 10**9 for x in a) and len(set(a)) == len(a)", lambda a: a),
        ("a: list[tuple[str, int]]", "all(0 <= x[1] <= 10**9 for x in a)", lambda a: [row[1] for row in a]),
    ],
)
def test_distinct_members_and_columns_can_be_keys(parameters, requirement, keys_of):
    genes = {"table": partial(hash_tables.against_modulus, 101), "is_summed": False}
    [made] = Patterned(spec_of(parameters, require=[requirement]).claimable, "", genes).at(200)
    assert [key % 101 for key in keys_of(made)] == [0] * 200
    assert Patterned(spec_of("s: str").claimable, "", genes).at(200) is None


def test_a_pair_of_numbers_with_little_room_can_stand_beside_a_growing_text():
    narrow = Space({"s": TEXT, "cell": Fixed((Integers(0, 1),) * 2, tuple)}, [])
    assert all(narrow.contains(Patterned(narrow, str(seed)).at(5)) for seed in range(100))


def test_running_totals_collide_far_past_the_members_own_bound():
    space = spec_of("a: list[int]", require=["len(a) <= 500", "all(-200 <= x <= 200 for x in a)"]).allowed
    genes = {"table": partial(hash_tables.against_modulus, 101), "is_summed": True, "totals_only_rise": True}
    [members] = Patterned(space, "", genes).at(500)
    totals = set(accumulate(members))
    assert (len(totals) > 490, {total % 101 for total in totals}) == (True, {0})
