"""Trees, graphs and conditions on rows are met by construction, and shrink."""

from itertools import islice
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterexample_orchestrator.search import random_graphs
from counterexample_orchestrator.search.mending.fitting import fit
from counterexample_orchestrator.search.plan import Plan
from counterexample_orchestrator.search.shrinking.shrinker import shrink
from counterexample_orchestrator.spec import trees
from counterexample_orchestrator.spec.structures.trees import is_tree
from tests.support.specs import spec_of

GRAPH = "n: int, e: list[list[int]]"
PAIRS = ["1 <= n <= 40", "all(len(x) == 2 for x in e)"]
ENDS = "all(0 <= x[0] < n and 0 <= x[1] < n and x[0] != x[1] for x in e)"
STRUCTURES = {
    "a tree": (GRAPH, [*PAIRS, "len(e) == n - 1", "is_tree(n, e, 1)"]),
    "a simple graph": (GRAPH, [*PAIRS, ENDS, "has_no_repeated_edges(e)", "is_connected(n, e)"]),
    "no cycle": (GRAPH, [*PAIRS, ENDS, "is_acyclic(e)"]),
    "ranges": (GRAPH, [*PAIRS, "len(e) >= 4", "all(1 <= left <= right <= n for left, right in e)"]),
    "a permutation": ("n: int, e: list[int]", ["len(e) == n", "is_permutation(e, 1)"]),
    "a search tree": ("n: int, e: TreeNode", ["is_sorted(e)", "is_distinct(e)", "1 <= n <= len(e)"]),
}


@pytest.mark.parametrize(("parameters", "require"), STRUCTURES.values(), ids=STRUCTURES)
def test_many_large_inputs_have_the_structure(parameters, require):
    spec = spec_of(parameters, require=require)
    inputs = [args for batch in islice(Plan(spec, [], 0), 14) for args in batch.inputs]
    assert all(map(spec.allowed.contains, inputs))
    assert len({repr(args) for args in inputs if len(args[1]) >= 6}) > 60


@given(
    st.lists(st.integers(), max_size=30), st.sampled_from(["random", "full", "left", "right", "zigzag"]), st.integers()
)
def test_a_drawn_tree_is_well_formed_and_has_its_values(values, shape, seed):
    tree = random_graphs.binary_tree(values, shape, Random(seed))
    assert trees.is_well_formed(tree)
    assert trees.flatten(trees.link(tree)) == tree
    assert sorted(trees.values(tree)) == sorted(values)


@given(st.integers(1, 12), st.lists(st.lists(st.integers(-3, 15), min_size=2, max_size=2), max_size=15))
def test_any_edges_are_mended_into_a_tree(nodes, edges):
    assert is_tree(*fit((nodes, edges), spec_of(GRAPH, require=STRUCTURES["a tree"][1]).allowed), 1)


@pytest.mark.parametrize("seed", range(4))
def test_a_tree_of_edges_shrinks_to_the_node_that_matters(seed):
    def has_a_fork(args):
        ends = [end for edge in args[1] for end in edge]
        return max(map(ends.count, ends), default=0) >= 3

    start = 30, [[a + 1, b + 1] for a, b in random_graphs.tree(30, "random", Random(seed))]
    space = spec_of(GRAPH, require=STRUCTURES["a tree"][1]).allowed
    *_, (nodes, _) = shrink(start, space, lambda candidates: next(filter(has_a_fork, candidates), None))
    assert nodes == 4
