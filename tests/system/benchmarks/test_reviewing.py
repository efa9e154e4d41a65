import ast
from random import Random

from benchmarks.reviewing import edits

SOURCE = """
def fee(weight):
    "In cents."
    base = 5
    extra = 2
    if weight < 3:
        return base
    else:
        return base + extra * weight
"""


def fees(function):
    names = {}
    exec(edits.applied(SOURCE, {"fee": ast.unparse(function)}), names)
    return [names["fee"](weight) for weight in range(6)]


def test_each_slip_changes_the_results_and_no_rewrite_does():
    (function,) = ast.parse(SOURCE).body
    slips = list(map(fees, edits.slips(function, Random(0))))
    assert len(slips) == 6
    assert fees(function) not in slips
    for rewritten in (edits.renamed(function), edits.reordered(function)):
        assert ast.dump(rewritten) != ast.dump(function)
        assert fees(rewritten) == fees(function)
