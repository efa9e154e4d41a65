"""Building C#: with the .NET SDK where the sandbox has it, as the sites do, and else with Mono."""

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from counterexample_orchestrator.languages import syntax
from counterexample_orchestrator.languages.protocol import Compilation
from counterexample_orchestrator.languages.syntax import Edit

SOURCE = "Main.cs"

_COMMON = ("-optimize+", "-warn:0", "-d:ONLINE_JUDGE")
# A call cannot tell the types of these.
_TYPED_BY_THEIR_PLACE = (
    "null_literal",
    "default_expression",
    "implicit_object_creation_expression",
    "collection_expression",
    "lambda_expression",
)


def compilation(options: Sequence[str]) -> Compilation:
    own = "-debug", "-r:System.Numerics", "-out:Main.exe"
    mono = Compilation("csharp", SOURCE, (*_COMMON, *own, *options), command=("mono", "--debug", "Main.exe"))
    return Compilation(
        "csharp_dotnet", SOURCE, (*_COMMON, "-debug:embedded", *options), command=("dotnet", "Main.dll"), otherwise=mono
    )


def safe_swaps(root: Node) -> Iterator[Edit]:
    """Mono's compiler runs `(a[i], a[j]) = (a[j], a[i])` as two assignments, unless a call makes the tuple."""
    for node in syntax.descendants(root):
        left, right = map(node.child_by_field_name, ("left", "right"))
        is_of_tuples = left and right and left.type == right.type == "tuple_expression"
        if not (left and right and is_of_tuples and node.type == "assignment_expression"):
            continue
        if not (syntax.words(right, *_TYPED_BY_THEIR_PLACE) or syntax.words(left, "declaration_expression")):
            yield syntax.insert(right.start_byte, "global::System.ValueTuple.Create")
