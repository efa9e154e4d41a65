"""The coin change problem, and what a model might say about it."""

from tests.support.attacks import COINS
from tests.support.models import code, generators

PROBLEM = (COINS / "problem.md").read_text()
GREEDY = (COINS / "greedy.py").read_text()
RIGHT = (COINS / "brute.py").read_text()
FINDING = {"kind": "wrong_answer", "call": "solve([2, 3], 4)", "args": [[2, 3], 4], "expected": "2", "actual": "-1"}

_TABLE = """
def solve(coins, amount):
    fewest = [0] + [None] * amount
    for total in range(1, amount + 1):
        ways = [fewest[total - coin] for coin in coins if coin <= total and fewest[total - coin] is not None]
        fewest[total] = 1 + min(ways) if ways else None
    return -1 if fewest[amount] is None else fewest[amount]
"""
ORACLE = code(_TABLE)


def oracle_but(condition, then):
    """Right, except where the condition holds."""
    return code(_TABLE.replace("    fewest = ", f"    if {condition}:\n        {then}\n    fewest = "))


SCRIPT = {"oracle": ORACLE, "second_oracle": ORACLE, "generators": generators(one={"coins": "[7]", "amount": 700})}
