"""When a method may be called or a query given, judged by the sequences that are let through."""

import pytest

from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.statement.submission import Submission
from counterexample_orchestrator.statement.understanding import understand

SHELF = """class Shelf:
    def put(self, book: int) -> None: ...
    def take(self{taken}) -> None: ...
    def look(self, k: int) -> int: ...
    def top(self) -> int: ...
"""
METHODS = {
    "put(book)": "adds the book to the end of the shelf.",
    "take()": "removes the last book.",
    "look(k)": "returns the k-th book.",
    "top()": "returns the last book.",
}
BY_KEY = {"take()": None, "take(book)": "takes that shelved book away."}


def read(line, methods=None):
    described = {name: does for name, does in (METHODS | (methods or {})).items() if does}
    items = "".join(f"- `{name}` {does}\n" for name, does in described.items())
    problem = f"Implement the class Shelf:\n\n{items}\nConstraints:\n\n- 1 <= book <= 9\n- {line}\n"
    source = SHELF.format(taken=", book: int" * ("take(book)" in described))
    return understand(Submission(TextFile("s.py", source), problem=TextFile("p.md", problem)))


def calls(text):
    return ([[name, *map(int, rest)] for name, *rest in map(str.split, text.split(", "))],)


@pytest.mark.parametrize(
    ("line", "methods", "allowed", "forbidden"),
    [
        ("top is called only when the shelf is not empty.", {}, "take, put 1, top", "put 1, take, top"),
        ("take and top are never called on an empty shelf.", {}, "put 1, top, take", "put 1, take, take"),
        ("There are at least two books on the shelf when top is called.", {}, "put 1, put 1, top", "put 1, top"),
        ("0 <= k < the number of books on the shelf", {}, "put 1, put 2, look 1", "put 1, put 2, take, look 1"),
        ("k is at most the current number of books.", {}, "put 1, look 1", "put 1, look 2"),
        (
            "take is called only for a book that is on the shelf.",
            BY_KEY,
            "put 1, take 1",
            "put 1, put 1, take 1, take 1",
        ),
        ("When take is called, a copy with the number book is present.", BY_KEY, "put 1, take 1", "put 2, take 1"),
        ("When put is called, no copy has the number book.", BY_KEY, "put 1, put 2", "put 1, put 1"),
        (
            "take is called only for a book that is on the shelf.",
            {"take()": None, "take(book)": "removes a book from the set."},
            "put 1, put 1, take 1",
            "put 1, put 1, take 1, take 1",
        ),
        ("When put is called, book is not already on the shelf.", BY_KEY, "put 1, take 1, put 1", "put 1, put 1"),
        (
            "top is called only if there is at least one shelved book.",
            BY_KEY,
            "put 1, take 2, top",
            "put 1, put 1, take 1, top",
        ),
        (
            "1 <= k <= 9",
            {"look(k)": "returns the k-th book. It is guaranteed that the shelf has at least k books."},
            "put 1, look 1",
            "look 1",
        ),
    ],
)
def test_a_precondition_is_enforced(line, methods, allowed, forbidden):
    spec = read(line, methods)
    assert not spec.statement.unread
    assert (spec.allowed.contains(calls(allowed)), spec.allowed.contains(calls(forbidden))) == (True, False)


@pytest.mark.parametrize(
    ("line", "methods"),
    [
        ("top is called only when there is at least one red book.", {}),
        ("top is called only when the shelf is not empty or the light is on.", {}),
        ("look is called only when k is not empty.", {}),
        ("When take is called, a copy with the number book is overdue.", BY_KEY),
        ("When put is called, no overdue copy has the number book.", BY_KEY),
        ("sort is called only when the shelf is not empty.", {}),
        ("top is called only when the shelf is not empty.", {"take()": "removes all the books."}),
        ("top is called only when the shelf is not empty.", {"take()": "lends the last book."}),
        ("top is called only when the shelf is not empty.", {"put(book)": "adds the book to the end if it is red."}),
        ("top is called only when the shelf is not empty.", {"put(book)": "adds the book, up to the capacity."}),
        ("top is called only when the shelf is not empty.", {"put(book)": "adds the book, and removes the first."}),
        ("put is called only for a book that is not on the shelf.", {}),
        ("take is never called on an empty shelf.", {"put(book)": "adds the book to the set."}),
        ("take is never called on an empty shelf.", {"take()": "returns the last book and drops it."}),
        ("take is never called on an empty shelf.", {"take()": "returns the last book. That book is then gone."}),
        ("take is never called on an empty shelf.", {"look(k)": "adds k to the end of the other shelf."}),
        ("take is never called on an empty shelf.", BY_KEY),
        ("take is called only for a book that is on the shelf.", BY_KEY | {"look(k)": "changes each book to k."}),
    ],
)
def test_a_precondition_stays_unread_unless_every_method_is_understood(line, methods):
    assert line in read(line, methods).statement.unread


def test_a_programs_queries_have_preconditions_too():
    problem = """Problem Statement

There are Q queries of two types:

- 1 x: Append x to the end of A.
- 2 k: Print the k-th value of A.

Constraints

- 1 <= Q <= 9
- In a query of the second type, k is a positive integer not greater than the current length of A.

Input

The input is given from Standard Input in the following format:

Q
query_1
:
query_Q

Each query is in one of the following two formats:

1 x

2 k

Sample Input 1

4
1 20
1 30
2 2
2 1

Sample Output 1

30
20
"""
    spec = understand(Submission(TextFile("s.py", "print(input())"), problem=TextFile("p.md", problem)))
    assert not spec.statement.unread
    assert [spec.allowed.contains((2, [[1, 5], [2, k]])) for k in (0, 1, 2)] == [False, True, False]


@pytest.mark.parametrize(("start", "is_read"), [("starts with no books", True), ("holds the books 1 to n", False)])
def test_a_key_is_known_to_be_absent_only_from_a_collection_that_starts_empty(start, is_read):
    source = "class Shelf:\n    def __init__(self, n: int): ...\n    def put(self, book: int) -> None: ...\n"
    problem = f"Implement Shelf:\n\n- `Shelf(n)` {start}.\n- `put(book)` adds the book.\n\nConstraints:\n\n"
    problem += "- 1 <= n <= 9\n- put is called only for a book that is not on the shelf.\n"
    spec = understand(Submission(TextFile("s.py", source), problem=TextFile("p.md", problem)))
    assert spec.statement.is_read_whole == is_read
