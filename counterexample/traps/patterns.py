"""Calls as both languages describe them, and the patterns that match them. catalogue.toml explains the words."""

from typing import NamedTuple

Shapes = frozenset[str]  # all that can be said of one expression, such as {"number", "number:0"}
NO_SHAPES: Shapes = frozenset()


class Call(NamedTuple):
    """A call in the source may also be an operator, with its operands as arguments."""

    callee: str  # "math.sqrt", ".sort" or "%"
    position: tuple[int, int]  # line and column
    argument_count: int
    first: Shapes
    second: Shapes
    receiver: Shapes = NO_SHAPES
    keywords: frozenset[str] = frozenset()


class Pattern(NamedTuple):
    """A pattern matches a call when every condition holds, and an empty one always does."""

    callees: frozenset[str]
    arguments: frozenset[int] = frozenset()
    first: Shapes = NO_SHAPES
    first_is_not: Shapes = NO_SHAPES
    second: Shapes = NO_SHAPES
    receiver: Shapes = NO_SHAPES
    without_keywords: frozenset[str] = frozenset()

    def matches(self, call: Call) -> bool:
        shapes = ((self.first, call.first), (self.second, call.second), (self.receiver, call.receiver))
        return (
            call.callee in self.callees
            and (not self.arguments or call.argument_count in self.arguments)
            and all(not wanted or wanted & found for wanted, found in shapes)
            and not self.first_is_not & call.first
            and not self.without_keywords & call.keywords
        )


def string_shapes(value: str) -> Shapes:
    return frozenset({"string", f"string:{value}", *(["long string"] if len(value) > 1 else [])})
