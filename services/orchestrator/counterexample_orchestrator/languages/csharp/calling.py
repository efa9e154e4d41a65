"""A C# file as practice sites compile it. One fixed harness finds the target by reflection."""

from collections.abc import Iterator

from counterexample_orchestrator.languages import syntax
from counterexample_orchestrator.languages.csharp import compiling
from counterexample_orchestrator.languages.interfaces import MethodSyntax, capitalised, interface_for
from counterexample_orchestrator.languages.protocol import Recipe, flags_for, harness
from counterexample_orchestrator.spec.nodes import NESTED, NodeKind
from counterexample_orchestrator.spec.signature import Target
from counterexample_orchestrator.spec.spec import Spec

_USINGS = "".join(
    f"using System{name}; " for name in ("", ".Collections", ".Collections.Generic", ".Linq", ".Numerics", ".Text")
)
_METHODS = MethodSyntax(
    "public {returns} {name}({parameters}) {{ {body}}}\n",
    "{type} {name}",
    "Counterexample.Table.",
    {"int": "int", "long": "long", "bool": "bool", "ints": "IList<int>"},
)


def recipe(target: Target, spec: Spec) -> Recipe:
    function, root = target.function, syntax.root_of(target.file.text, "c_sharp")
    types = (node for node in syntax.descendants(root) if node.type in ("class_declaration", "struct_declaration"))
    lacking = syntax.words(root, "identifier") - set(map(syntax.field, types))
    supplied = "\n".join(code for name, code in _offered(target, spec) if name in lacking)
    beside = {f"Counterexample{name}": harness("csharp", name) for name in ("Harness.cs", "Values.cs", "Table.cs")}
    beside["Supplied.cs"] = (_USINGS + supplied).encode()
    # A `#define` must come before all else, so the first line that is no directive gets the `using`s.
    start = next((child.start_byte for child in syntax.parts(root) if not child.type.startswith("preproc")), 0)
    edits = syntax.insert(start, _USINGS), *compiling.safe_swaps(root)
    files = {compiling.SOURCE: syntax.edited(target.file.text, edits).encode(), **beside}
    settings = {
        "counts": {callee.name: len(callee.parameters) for callee in (function, *function.methods)},
        "stack": spec.memory_limit_mib << 19,
    }
    compilation = compiling.compilation((*flags_for(target, spec), "-main:Counterexample.Harness", *beside))
    return Recipe("", compilation.command, files, settings=settings, compilation=compilation)


def _offered(target: Target, spec: Spec) -> Iterator[tuple[str, str]]:
    yield from ((kind.name, _node_class(kind)) for kind in spec.calling_of(target).node_kinds)
    yield from ((name, harness("csharp", f"{name}.cs").decode()) for name in (NESTED, "PriorityQueue"))
    if interface := interface_for(target, spec):
        yield interface.name, f"public class {interface.name} {{ {_METHODS.methods(interface, capitalised)} }}"


def _node_class(kind: NodeKind) -> str:
    fields = {
        "val": "int",
        **dict.fromkeys(kind.links, kind.name),
        **({kind.many: f"IList<{kind.name}>"} if kind.many else {}),
    }
    members = "".join(f"public {declared} {name}; " for name, declared in fields.items())
    parameters = ", ".join(f"{declared} {name} = default({declared})" for name, declared in fields.items())
    body = "".join(f"this.{name} = {name}{f' ?? new List<{kind.name}>()' * (name == kind.many)}; " for name in fields)
    return f"public class {kind.name} {{ {members}public {kind.name}({parameters}) {{ {body}}} }}"
