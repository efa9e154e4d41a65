"""Whatever the family, an input is valid, and the seed fixes the sequence."""

from itertools import islice, pairwise, product, takewhile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from counterexample_orchestrator.execution import wire
from counterexample_orchestrator.runs.evidence import FEWEST_INPUTS
from counterexample_orchestrator.search.mending.fitting import fit
from counterexample_orchestrator.search.plan import Plan
from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.statement.submission import Submission
from counterexample_orchestrator.statement.understanding import understand
from tests.support.specs import spec_of

# Each requirement is also plain Python, which checks the inputs independently of our validator.
SPACES = [
    ("a: list[int], k: int", "0 <= k < len(a) <= 50"),
    ("a: list[int], t: int", "t in a and a == sorted(a) and len(set(a)) == len(a)"),
    ("a: list[int], b: list[float]", "len(a) == len(b) and all(-1 <= x <= 1 for x in b)"),
    ("p: list[int]", "len(set(p)) == len(p) and all(0 <= x < len(p) for x in p)"),
    ("g: list[list[int]]", "1 <= len(g) <= 6 and all(len(row) == len(g) for row in g)"),
    ("s: str, n: int", "len(s) == n and all(c in 'xy' for c in s)"),
    ("lo: int, hi: int", "1 <= lo < hi <= 10**18 and hi % 2 == 0"),
    ("d: dict[str, int], s: set[int], t: tuple[int, str]", "len(d) <= 3 and len(s) >= 1"),
]


def _batches(spec, seed, count):
    return list(islice(Plan(spec, [example.args for example in spec.examples], seed), count))


def _inputs(spec, seed, count=14):
    return [args for batch in _batches(spec, seed, count) for args in batch.inputs]


@pytest.mark.parametrize(("parameters", "requirement"), SPACES)
@settings(max_examples=3)
@given(seed=st.integers(0, 2**63 - 1))
def test_every_input_meets_the_requirement(parameters, requirement, seed):
    spec = spec_of(parameters, require=[requirement])
    inputs = _inputs(spec, seed)
    assert len(set(map(repr, inputs))) > 100
    assert all(eval(requirement, dict(zip(spec.allowed.names, args, strict=True))) for args in inputs)


def test_the_seed_fixes_the_sequence():
    spec = spec_of("a: list[int], s: str")
    assert _inputs(spec, 1) == _inputs(spec, 1) != _inputs(spec, 2)


def test_examples_come_first_and_their_shape_before_wider_inputs():
    spec = spec_of("a", "f([1, 2, 5]) -> 1\nf([3, 4, 8, 9]) -> 1")
    batches = _batches(spec, 0, 40)
    assert batches[0].inputs == [([1, 2, 5],), ([3, 4, 8, 9],)]
    example_like = [all(map(spec.example_like.contains, batch.inputs)) for batch in batches]
    families = {batch.lane.family for batch in batches[: example_like.index(False)]}
    assert families == {"examples", "boundaries", "exhaustive", "mutants", "random"}


def test_a_small_space_is_covered_whole():
    spec = spec_of("a: list[bool], k: int", require=["len(a) <= 4", "-1 <= k <= 2"])
    everything = {(bits, k) for size in range(5) for bits in product((False, True), repeat=size) for k in range(-1, 3)}
    assert {(tuple(a), k) for a, k in _inputs(spec, 0, 60)} == everything


def test_a_tiny_space_is_used_up_within_three_cycles():
    batches = list(Plan(spec_of("n: int", require=["0 <= n < 5000"]), [], 0))
    assert {n for batch in batches for (n,) in batch.inputs} == set(range(5000))
    assert batches[-1].cycle <= 2


def test_a_slow_function_meets_the_same_families_in_far_fewer_inputs():
    def first_cycle(is_slow):
        plan = Plan(spec_of("a: list[int]", require=["len(a) <= 100"]), [], 0)
        plan.pace(is_slow=is_slow)
        batches = list(takewhile(lambda batch: not batch.cycle, plan))
        return {batch.lane.family for batch in batches if batch.inputs}, sum(len(batch.inputs) for batch in batches)

    (families, usual), (reached, thinned) = first_cycle(False), first_cycle(True)
    assert reached == families
    assert thinned < usual / 5


def test_the_stated_extremes_are_reached():
    spec = spec_of("a: list[int]", "Constraints:\n- 1 <= len(a) <= 3000\n- -10^9 <= a[i] <= 10^9")
    lists = [a for (a,) in _inputs(spec, 0, 50)]
    assert max(map(len, lists)) == 3000
    assert (min(map(min, lists)), max(map(max, lists))) == (-(10**9), 10**9)


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters())
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(st.text() | st.integers(), inner),
    max_leaves=12,
)


@settings(max_examples=300)
@given(st.lists(VALUES, max_size=3))
def test_any_value_crosses_the_wire_exactly(args):
    line = wire.encode(tuple(args))
    assert line.isascii()
    assert b"\n" not in line
    assert repr(list(wire.decode(line))) == repr(args)


def test_a_costly_requirement_cannot_stall_a_batch():
    pairs = "sum(a[i] + a[j] == 9 for i in range(len(a)) for j in range(i)) == 1"
    spec = spec_of("a: list[int]", require=["len(a) <= 10**4", pairs])
    spent = [spec.example_like.steps_spent + spec.claimable.steps_spent for _ in islice(Plan(spec, [], 0), 24)]
    assert max(later - earlier for earlier, later in pairwise(spent)) < 1_500_000


WORDS = st.lists(st.sampled_from(["", "a", ",{},", "\n", "é", "null"]))


@given(st.lists(st.tuples(WORDS, st.integers() | st.just(10**5000), st.floats())))
def test_a_batch_is_encoded_as_its_inputs_are(inputs):
    domains = spec_of("a: list[str], n: int, x: float").allowed.domains
    assert wire.encoder(domains)(inputs) == list(map(wire.encode, inputs))


def test_a_programs_first_large_input_waits_for_the_small_ones_that_a_pass_needs():
    problem = "Input\nn (1 <= n <= 200000), then n integers a_i (1 <= a_i <= 9).\n"
    problem += "\nSample Input\n2\n1 2\nSample Output\n3\n"
    spec = understand(Submission(TextFile("s.py", "print(input())"), problem=TextFile("p.md", problem)))
    small = takewhile(lambda batch: not batch.lane.is_large, Plan(spec, [], 0))
    assert FEWEST_INPUTS <= sum(len(batch.inputs) for batch in islice(small, 50)) < 2 * FEWEST_INPUTS


def test_a_claim_about_one_character_is_met_by_setting_it():
    spec = spec_of("g: list[str]", require=["all(g[i][i] == 'N' for i in range(len(g)))"])
    assert fit((["ab", "cd"],), spec.allowed) == (["Nb", "cN"],)


def test_early_in_a_run_a_program_gets_many_more_small_inputs_before_its_first_large_one():
    page = "Input\nN\nA_1 ... A_N\n\nConstraints\n1 <= N <= 20000\n1 <= A_i <= 1000\n\n"
    page += "Sample Input\n2\n4 5\n\nSample Output\n9"
    spec = understand(Submission(TextFile("solution.py", "print(input())"), problem=TextFile("problem.txt", page)))

    def before_the_top(is_early):
        plan = Plan(spec, [], 0)
        plan.pace(is_slow=False, is_early=is_early)
        return sum(len(batch.inputs) for batch in takewhile(lambda batch: not batch.lane.is_early, plan))

    assert before_the_top(False) < 200 < 3000 < before_the_top(True) < 4100
