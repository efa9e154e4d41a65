"""A problem's stated bounds, written once: they decide what is legal, and make the peers' inputs and small random ones.

The product never sees them. It reads the statement.
"""

import ast
import re
import string
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

from hypothesis import strategies as st

# The longest container and the widest range of a small random input.
SMALL_SCALES = ((4, 5), (7, 15), (10, 150))
# Hypothesis refuses a test case with more than a few thousand choices.
_LONGEST_DRAWN = 1000


class Bound(NamedTuple):
    hint: str
    small: Callable[[Random, int, int], Any]
    strategy: st.SearchStrategy[Any]


def integers(low: int, high: int) -> Bound:
    centre = min(max(0, low), high)
    return Bound(
        "int",
        lambda rng, _, reach: rng.randint(max(low, centre - reach), min(high, centre + reach)),
        st.integers(low, high),
    )


def floats(low: float, high: float) -> Bound:
    centre = min(max(0, low), high)
    return Bound(
        "float",
        lambda rng, _, reach: float(min(max(low, round(centre + rng.uniform(-reach, reach), 2)), high)),
        st.floats(low, high),
    )


def choice(*values: Any) -> Bound:
    return Bound(type(values[0]).__name__, lambda rng, *_: rng.choice(values), st.sampled_from(values))


def text(alphabet: str | None, shortest: int, longest: int) -> Bound:
    """With no alphabet, any Unicode; a small random text is then ASCII."""

    def small(rng: Random, length: int, reach: int) -> str:
        return "".join(
            rng.choices((alphabet or string.printable[:95])[:reach], k=_length(rng, shortest, longest, length))
        )

    characters = alphabet or st.characters(codec="utf-8")
    strategy = _of_any_length(lambda low, high: st.text(characters, min_size=low, max_size=high), shortest, longest)
    return Bound("str", small, strategy)


def lists(member: Bound, shortest: int, longest: int, *, distinct: bool = False, ordered: bool = False) -> Bound:
    def small(rng: Random, length: int, reach: int) -> list[Any]:
        return (sorted if ordered else list)(
            member.small(rng, length, reach) for _ in range(_length(rng, shortest, longest, length))
        )

    def sized(low: int, high: int) -> st.SearchStrategy[list[Any]]:
        return st.lists(member.strategy, min_size=low, max_size=high, unique=distinct).map(sorted if ordered else list)

    return Bound(f"list[{member.hint}]", small, _of_any_length(sized, shortest, longest))


def row(*members: Bound) -> Bound:
    """A list of fixed length whose members have one type and bounds of their own."""
    return Bound(
        f"list[{members[0].hint}]",
        lambda *scale: [member.small(*scale) for member in members],
        st.tuples(*(member.strategy for member in members)).map(list),
    )


def grid(alphabet: str, most_rows: int, most_columns: int) -> Bound:
    def of_width(width: int) -> Bound:
        return lists(text(alphabet, width, width), 1, most_rows)

    return Bound(
        "list[str]",
        lambda rng, length, reach: of_width(_length(rng, 1, most_columns, length)).small(rng, length, reach),
        st.integers(1, most_columns).flatmap(lambda width: of_width(width).strategy),
    )


def calls(longest: int, **methods: Sequence[Bound]) -> Bound:
    """The calls that are made on an instance of a class, each as `[method, argument...]`."""
    rows = [row(choice(name), *arguments) for name, arguments in methods.items()]
    strategy = st.one_of([method.strategy for method in rows])
    one = Bound("list", lambda rng, *scale: rng.choice(rows).small(rng, *scale), strategy)
    return lists(one, 1, longest)


def _length(rng: Random, shortest: int, longest: int, small: int) -> int:
    return rng.randint(shortest, max(shortest, min(longest, small)))


def _of_any_length(
    sized: Callable[[int, int], st.SearchStrategy[Any]], shortest: int, longest: int
) -> st.SearchStrategy[Any]:
    """Left alone, Hypothesis averages five members whatever the maximum. So half the time the length is drawn first."""
    lengths = st.integers(shortest, max(shortest, min(longest, _LONGEST_DRAWN)))
    return sized(shortest, longest) | lengths.flatmap(lambda length: sized(length, length))


_ALPHABETS = {"LOWERCASE": string.ascii_lowercase, "UPPERCASE": string.ascii_uppercase, "DIGITS": string.digits}
_WORDS = {maker.__name__: maker for maker in (integers, floats, choice, text, lists, row, grid, calls)}
_CALL_OF_A_WORD = re.compile(rf"\b({'|'.join(_WORDS)})\(")


def _guard(bound: ast.expr, value: str) -> str:
    """From the bound's source, so that a limit which depends on another parameter stays a formula."""
    assert isinstance(bound, ast.Call)
    given, member = [f"({ast.unparse(part)})" for part in bound.args], f"_{len(value)}{value.partition('[')[0]}"
    match ast.unparse(bound.func):
        case "integers" | "floats":
            return f"{given[0]} <= {value} <= {given[1]}"
        case "choice":
            return f"{value} in [{', '.join(given)}]"
        case "text":
            alphabet = eval(given[0], dict(_ALPHABETS))
            letters = f" and all(_c in {alphabet!r} for _c in {value})" if alphabet else ""
            return f"{given[1]} <= len({value}) <= {given[2]}{letters}"
        case "row":
            members = (_guard(part, f"{value}[{at}]") for at, part in enumerate(bound.args))
            return " and ".join([f"len({value}) == {len(given)}", *members])
        case "calls":
            methods = (f"row(choice({method.arg!r}), {ast.unparse(method.value)[1:-1]})" for method in bound.keywords)
            options = (_guard(ast.parse(source, mode="eval").body, member) for source in methods)
            return f"1 <= len({value}) <= {given[0]} and all({' or '.join(options)} for {member} in {value})"
        case "grid":
            rows = ast.parse(f"lists(text({given[0]}, 1, {given[2]}), 1, {given[1]})", mode="eval").body
            return f"{_guard(rows, value)} and all(len({member}) == len({value}[0]) for {member} in {value})"
    structure = {"distinct": f"len(set({value})) == len({value})", "ordered": f"{value} == sorted({value})"}
    guarded = f"all({_guard(bound.args[0], member)} for {member} in {value})"
    guards = [f"{given[1]} <= len({value}) <= {given[2]}", guarded]
    return " and ".join([*guards, *(structure[str(k.arg)] for k in bound.keywords if ast.literal_eval(k.value))])


class Bounds(NamedTuple):
    """Each parameter's bound is an expression, which may use the parameters before it."""

    parameters: Mapping[str, str]
    also: str = "True"

    def of(self, name: str, earlier: Mapping[str, Any]) -> Bound:
        source = _CALL_OF_A_WORD.sub(r"_words['\1'](", self.parameters[name])  # a parameter may be named `grid` too
        bound: Bound = eval(source, {"_words": _WORDS, **_ALPHABETS, **earlier})
        return bound

    def build(self, pick: Callable[[Bound], Any]) -> tuple[Any, ...]:
        chosen: dict[str, Any] = {}
        for name in self.parameters:
            chosen[name] = pick(self.of(name, chosen))
        return tuple(chosen.values())

    def small(self, rng: Random) -> tuple[Any, ...]:
        length, reach = rng.choice(SMALL_SCALES)
        return self.build(lambda bound: bound.small(rng, length, reach))

    def is_legal(self, args: Sequence[Any]) -> bool:
        return bool(eval(self.guard(), dict(zip(self.parameters, args, strict=True))))

    def guard(self) -> str:
        """The whole of legality as source code, so that CrossHair can trace it."""
        trees = {name: ast.parse(bound, mode="eval").body for name, bound in self.parameters.items()}
        return " and ".join([*(_guard(tree, name) for name, tree in trees.items()), f"({self.also})"])

    def meets_the_rest(self, args: Sequence[Any]) -> bool:
        return bool(eval(self.also, dict(zip(self.parameters, args, strict=True))))
