"""A problem with a sentence that cannot be read, so that its failures are only suspects."""

PROBLEM = """
    Return the smallest weight that two crates share.

    f([5, 2, 5]) -> 5

    Constraints:
    - 2 <= a.length <= 6
    - 1 <= a[i] <= 9
    - Some two crates weigh the same.
"""
UNREAD = "Some two crates weigh the same."
REFERENCE = "def f(a): return min([x for x in a if a.count(x) > 1], default=-1)"
RIGHT = "def f(a): return min([x for x in a if a.count(x) > 1], default=0)"
WRONG = "def f(a): return max([x for x in a if a.count(x) > 1], default=-1)"
HAS_A_PAIR = "len(set(a)) < len(a)"
