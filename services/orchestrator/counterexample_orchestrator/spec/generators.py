"""The language in which a family of inputs is described. It is data: search/families/designed.py interprets it.

Wherever a `Source` stands, a number stands for itself and a string is an expression of the constraint language.
"""

from typing import Annotated, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    Tag,
    ValidationError,
)

MAX_GENERATORS = 32


class _Node(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Integer(_Node):
    kind: Literal["int"]
    min: "Source"
    max: "Source"
    # log: every order of magnitude above `min` alike, and often `max`. ends: within 2 of either.
    spread: Literal["uniform", "log", "ends"] = "uniform"


class Real(_Node):
    kind: Literal["float"]
    min: "Source"
    max: "Source"


class Choice(_Node):
    kind: Literal["choice"]
    of: list["Source"] = Field(min_length=1)


class Member(_Node):
    kind: Literal["member"]
    of: "Source"


class Row(_Node):
    kind: Literal["row"]
    items: list["Source"]


class Items(_Node):
    """`item` sees its index as `i`."""

    kind: Literal["list"]
    length: "Source"
    item: "Source"
    distinct: bool = False
    order: Literal["as_drawn", "ascending", "descending", "shuffled"] = "as_drawn"


class Text(_Node):
    kind: Literal["string"]
    length: "Source"
    alphabet: str = Field(min_length=1)


class Repeat(_Node):
    kind: Literal["repeat"]
    of: "Source"
    length: "Source"


class Join(_Node):
    kind: Literal["join"]
    parts: list["Source"] = Field(min_length=1)


class Permutation(_Node):
    kind: Literal["permutation"]
    length: "Source"
    first: int = 0
    shape: Literal["random", "identity", "reversed", "cycle", "nearly_sorted"] = "random"


class Grid(_Node):
    """`cell` sees its row as `i` and its column as `j`."""

    kind: Literal["grid"]
    rows: "Source"
    columns: "Source"
    cell: "Source"


class _Network(_Node):
    nodes: "Source"
    first: int = 0  # the lowest label
    relabel: bool = False  # at random, so that labels say nothing of the structure
    weight: "Source | None" = None


class Tree(_Network):
    kind: Literal["tree"]
    shape: Literal["random", "chain", "star", "binary", "caterpillar"] = "random"
    form: Literal["edges", "adjacency", "parents"] = "edges"


class Graph(_Network):
    """With no loops and no edge twice."""

    kind: Literal["graph"]
    edges: "Source"
    direction: Literal["undirected", "directed", "acyclic"] = "undirected"
    connected: bool = False
    form: Literal["edges", "adjacency"] = "edges"


Node = Integer | Real | Choice | Member | Row | Items | Text | Repeat | Join | Permutation | Grid | Tree | Graph


def _form(given: object) -> str:
    return "node" if isinstance(given, dict | _Node) else "value"


# Told apart first, so that an error names the one thing that is wrong and not every alternative.
Source = Annotated[
    Annotated[Node, Field(discriminator="kind"), Tag("node")]
    | Annotated[StrictStr | StrictInt | StrictFloat | StrictBool, Tag("value")],
    Discriminator(_form),
]


class Generator(_Node):
    """Each entry of `let`, and then of `args`, can use the names before it."""

    name: str = Field(min_length=1, max_length=80)
    let: dict[str, Source] = {}
    args: dict[str, Source]


def first_error(error: ValidationError) -> str:
    """Its place and its cause, without the tags that tell a node from a value."""
    first = error.errors()[0]
    place = ".".join(str(part) for part in first["loc"] if part not in ("node", "value"))
    return f"{place[:200] or 'the object'}: {first['msg'][:300]}"
