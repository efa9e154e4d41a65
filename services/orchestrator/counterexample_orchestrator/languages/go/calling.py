"""A Go file as practice sites compile it, and the table by which the harness finds its target."""

import json
from collections.abc import Iterator

from tree_sitter import Node

from counterexample_orchestrator.languages import syntax
from counterexample_orchestrator.languages.choice import spelling
from counterexample_orchestrator.languages.go import gods
from counterexample_orchestrator.languages.go.signature import CONSTRUCTOR, parse
from counterexample_orchestrator.languages.interfaces import MethodSyntax, capitalised, interface_for
from counterexample_orchestrator.languages.protocol import Compilation, Recipe, flags_for, harness
from counterexample_orchestrator.languages.syntax import field, parts, text
from counterexample_orchestrator.spec import nodes
from counterexample_orchestrator.spec.signature import Target
from counterexample_orchestrator.spec.spec import Spec

_SOURCE, _JOINED = "main.go", "counterexample.go"
_HARNESSES = ("harness.go", "values.go")
# A site imports these where they are used. Go refuses an unused import, so each comes with a name to keep it in use.
_PACKAGES = {
    **{"fmt": "Sprint", "sort": "Ints", "strings": "Join", "strconv": "Itoa", "bytes": "Equal", "unicode": "IsUpper"},
    **{"math": "Abs", "math/bits": "Len", "math/big": "NewInt", "math/rand": "Int", "math/cmplx": "Abs"},
    **{"container/heap": "Init", "container/list": "New", "container/ring": "New", "index/suffixarray": "New"},
    **{"slices": "Max[[]int]", "maps": "Clone[map[int]int]", "cmp": "Compare[int]", "unicode/utf8": "RuneLen"},
    **{"regexp": "Compile", "time": "Now", "errors": "New", "reflect": "DeepEqual", "sync": "NewCond"},
}
_STANDARD = {path.rpartition("/")[2]: path for path in _PACKAGES}
# Go has had these only since 1.21.
_EXTREME = """func {name}[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 |
	~float32 | ~float64 | ~string](best T, others ...T) T {{
	for _, other := range others {{ if other {sign} best {{ best = other }} }}
	return best
}}"""
_METHODS = MethodSyntax(
    "func {receiver}{name}({parameters}) {returns} {{ {{ {body}}} }}\n",
    "{name} {type}",
    "counterexampleTable.",
    {"int": "int", "long": "int64", "bool": "bool", "ints": "[]int"},
    exception="if {condition} {{ return {type}({value}) }}; ",
    result="return {type}({value}); ",
    widening="{name} := int({name}); ",
)


def recipe(target: Target, spec: Spec) -> Recipe:
    root = syntax.root_of(target.file.text, "go")
    defined, uses = _defined(root), _uses_of_packages(root)
    imports = _missing_imports(root, {package for package, _ in uses} - defined)
    collections = gods.edits(target.file, root, uses)
    opening = "package main; " + "".join(f'import "{path}"; ' for path in imports)
    edits = [*collections, *map(syntax.replace, parts(root, "package_clause"))]
    mains = (node.child_by_field_name("name") for node in parts(root, "function_declaration") if field(node) == "main")
    edits += [syntax.replace(name, "counterexampleUsersMain") for name in mains if name]
    anchors = "".join(f"\nvar _ = {path.rpartition('/')[2]}.{_PACKAGES[path]}" for path in imports)
    joined = ["package main", *_supplied(target, spec, root, defined), _setup(target, spec)]
    files = {
        _SOURCE: f"{opening}{syntax.edited(target.file.text, edits)}{anchors}\n".encode(),
        _JOINED: "\n".join(joined).encode(),
    }
    nested = ["nested.go"] if nodes.NESTED in syntax.words(root, "type_identifier") - defined else []
    files |= {name: harness("go", name) for name in (*_HARNESSES, *nested, *(gods.HARNESSES if collections else ()))}
    options = "-o=main", "-ldflags=-s -w", *flags_for(target, spec), *(name for name in files if name != _SOURCE)
    return Recipe("", ("./main",), files, compilation=Compilation("go", _SOURCE, options))


def _defined(root: Node) -> set[str]:
    """Returns the names that the file declares at its top level."""
    groups = parts(root, "type_declaration", "var_declaration", "const_declaration")
    specs = [inner for group in groups for spec in parts(group) for inner in (spec, *parts(spec, "var_spec"))]
    declarations = (*parts(root, "function_declaration"), *specs)
    return {text(name) for node in declarations for name in node.children_by_field_name("name")}


def _uses_of_packages(root: Node) -> list[tuple[str, Node]]:
    """Returns each name such as `sort.Ints`, with its package."""
    everything = list(syntax.descendants(root))
    # A variable is also named where no dot follows it, and a package never is.
    variables = {text(node) for node in everything if node.type == "identifier" and text(node.next_sibling) != "."}
    uses = (
        (field(node, "operand") or field(node, "package"), node)
        for node in everything
        if node.type in ("selector_expression", "qualified_type")
        and (field(node, "field") or field(node))[:1].isupper()
    )
    return [(package, node) for package, node in uses if package in _STANDARD or package not in variables]


def _missing_imports(root: Node, used: set[str]) -> list[str]:
    specs = (node for node in syntax.descendants(root) if node.type == "import_spec")
    imported = {field(spec) or field(spec, "path").strip('"').rpartition("/")[2] for spec in specs}
    return [path for name, path in _STANDARD.items() if name in used - imported]


def _supplied(target: Target, spec: Spec, root: Node, defined: set[str]) -> Iterator[str]:
    for name, links, many in spec.calling_of(target).node_kinds:
        fields = [f"{capitalised(link)} *{name}" for link in links] + [f"{capitalised(many)} []*{name}"] * bool(many)
        if name not in defined:
            yield f"type {name} struct {{ Val int; {'; '.join(fields)} }}"
    # A function cannot stand in a constant, so a file that has one there keeps the built-in.
    constants = (node for node in syntax.descendants(root) if node.type in ("const_spec", "array_type"))
    built_in = defined.union(*(syntax.words(node, "identifier") for node in constants))
    yield from (
        _EXTREME.format(name=name, sign=sign) for name, sign in (("min", "<"), ("max", ">")) if name not in built_in
    )
    if (interface := interface_for(target, spec)) and interface.is_object:
        yield f"type {interface.name} struct {{}}"
        yield _METHODS.methods(interface, capitalised, receiver=f"({interface.name}) ")
    elif interface:
        yield _METHODS.methods(interface, receiver="")


def _setup(target: Target, spec: Spec) -> str:
    function, calling = target.function, spec.calling_of(target)
    fields = {"stack": str(spec.memory_limit_mib << 19), "function": CONSTRUCTOR if calling.is_class else function.name}
    if calling.is_class:
        # The examples call `get` what the file calls `Get`.
        written = next(owner for owner in parse(target.file).classes if owner.name == function.name)
        names = {spelling(method.name): method.name for method in written.methods}
        methods = (f'"{method.name}": (*{function.name}).{names[spelling(method.name)]}' for method in function.methods)
        fields["methods"] = f"map[string]interface{{}}{{{', '.join(methods)}}}"
        fields["voids"] = "map[string]bool" + json.dumps(dict.fromkeys(calling.void_methods, True))
    elif function.owner:
        fields["function"] = f"{CONSTRUCTOR}().{function.name}"
    fields["answerIn"] = str(-1 if calling.answer_in is None else calling.answer_in)
    fields["answerIsPrefix"] = json.dumps(calling.answer_is_prefix)
    fields["answersWithRunes"] = json.dumps("rune" in function.returns_text)
    if marshalling := calling.marshalling:
        fields["roles"] = f"[]string{{{json.dumps(marshalling.roles)[1:-1]}}}"
        fields["nodeAnswer"] = json.dumps(marshalling.settings["answer"])
        if kind := marshalling.kind:
            fields["node"], fields["many"] = f"{kind.name}{{}}", json.dumps(capitalised(kind.many))
            fields["links"] = f"[]string{{{json.dumps(list(map(capitalised, kind.links)))[1:-1]}}}"
    listed = ", ".join(map(": ".join, fields.items()))
    return f"func main() {{ (&counterexampleTarget{{{listed}}}).serve() }}"
