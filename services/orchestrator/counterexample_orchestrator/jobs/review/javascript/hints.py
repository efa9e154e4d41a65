"""Descriptions of types, from TypeScript's annotations and from JSDoc, following imports through the project."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from tree_sitter import Node

from counterexample.errors import InvalidInput
from counterexample_orchestrator.jobs.review.descriptions import NEVER, UNKNOWN, Description, Parameter
from counterexample_orchestrator.jobs.review.javascript import syntax
from counterexample_orchestrator.jobs.review.javascript.syntax import name_of, parts
from counterexample_orchestrator.jobs.review.javascript.usages import term_of
from counterexample_orchestrator.jobs.review.outlines import Imports
from counterexample_orchestrator.languages.javascript.signature import parameter_nodes
from counterexample_orchestrator.languages.syntax import text

# From a file and a name in it, to the declaration and the file that has it.
Finder = Callable[[str, str], tuple[str, Node] | None]

_MOST_STEPS = 500
_WRAPPERS = ("type_annotation", "parenthesized_type", "readonly_type", "constraint", "optional_type")
_SCALARS: dict[str, Description] = {
    **{"number": ["number"], "string": ["str", 0, None], "boolean": ["bool"], "bigint": ["bigint"], "null": ["none"]},
    **{"undefined": ["written", ["undefined"]], "any": ["any"], "unknown": ["any"]},
}
_LISTS = ("Array", "ReadonlyArray", "Iterable", "ArrayLike")
_PARAM = re.compile(r"@param\s*\{((?:[^{}]|\{[^{}]*\})*)\}\s*(\[?)([\w$]+)(?![\w$.])")


class _Scope(NamedTuple):
    path: str
    variables: Mapping[str, Description] = {}
    open: tuple[str, ...] = ()


def _given(hint: Description) -> list[Parameter]:
    return [{"name": "value", "type": hint, "passing": "position", "optional": False}]


def _list_of(element: Description) -> Description:
    return ["many", "list", element, 0, None]


class Hints:
    def __init__(self, find: Finder) -> None:
        self.imports: Imports = {}
        self._find = find
        self._steps = 0

    def parameters(self, path: str, function: Node, scope: _Scope | None = None) -> list[Parameter]:
        documented = {match[3]: match for match in _PARAM.finditer(syntax.comment_on(function))}
        scope = scope or _Scope(path, self._variables(function, _Scope(path)))
        listed = []
        for at, node in enumerate(parameter_nodes(function)):
            field = node.child_by_field_name
            pattern, default = field("left") or field("pattern") or node, field("right") or field("value")
            is_spread, name = pattern.type == "rest_pattern", text(pattern).removeprefix("...")
            said, hint = documented.get(name), UNKNOWN
            self._steps *= bool(scope.open)
            if annotation := field("type"):
                hint = self._type(annotation, scope)
                hint = hint[2] if is_spread and hint[0] == "many" else hint
            elif said:
                hint = self._documented(said[1], scope)
            is_optional = bool(
                default or node.type == "optional_parameter" or (said and (said[2] or said[1].endswith("=")))
            )
            listed.append(
                {
                    "name": name if name.isidentifier() else f"arg{at + 1}",
                    "type": hint,
                    "passing": "spread" if is_spread else "position",
                    "optional": is_optional,
                }
            )
            if default and (term := term_of(default)).kind == "scalar" and term.value is not None:
                listed[-1]["default"] = term.value
        return listed

    def instance(self, path: str, name: str) -> Description:
        return self._named(name, [], _Scope(path))

    def _documented(self, written: str, scope: _Scope) -> Description:
        written = re.sub(r"^\.\.\.|[!?=]$|^!", "", written.strip()).replace(".<", "<").replace("*", "any")
        with suppress(InvalidInput):
            alias = parts(syntax.parse_typescript(f"type T = {re.sub(r'^[?]', 'null | ', written)};"))[0]
            return self._type(alias.child_by_field_name("value"), scope)
        return UNKNOWN

    def _variables(self, node: Node | None, scope: _Scope) -> dict[str, Description]:
        found: dict[str, Description] = {}
        while node:
            for parameter in parts(node.child_by_field_name("type_parameters")):
                bound = parameter.child_by_field_name("constraint")
                found.setdefault(name_of(parameter), self._type(bound, scope) if bound else ["any"])
            node = node.parent
        return found

    def _type(self, node: Node | None, scope: _Scope) -> Description:
        self._steps += 1
        if not node or self._steps > _MOST_STEPS:
            return NEVER
        inside = parts(node)
        match node.type:
            case kind if kind in _WRAPPERS:
                return self._type(inside[0], scope)
            case "required_parameter":  # a tuple's named member
                return self._type(node.child_by_field_name("type"), scope)
            case "predefined_type" | "type_identifier":
                return self._named(text(node), [], scope)
            case "generic_type":
                given = [self._type(argument, scope) for argument in parts(node.child_by_field_name("type_arguments"))]
                return self._named(name_of(node), given, scope)
            case "literal_type":
                return _SCALARS.get(text(node)) or ["written", [term_of(inside[0]).text]]
            case "array_type":
                return _list_of(self._type(inside[0], scope))
            case "tuple_type" | "union_type" as kind:
                return ["tuple" if kind == "tuple_type" else "either", [self._type(part, scope) for part in inside]]
            case "intersection_type":
                return _merged([self._type(part, scope) for part in inside])
            case "object_type" | "interface_body":
                return self._object(inside, scope)
            case "function_type":
                returns = text(node.child_by_field_name("return_type"))
                functions = {"boolean": ["() => true", "() => false", "(x) => String(x).length % 2 === 0"]}
                functions |= {
                    "number": ["() => 0", "(x) => String(x).length"],
                    "string": ['() => ""', "(x) => String(x)"],
                }
                return ["written", functions.get(returns, ["(x) => x"] if returns in scope.variables else [])]
        return NEVER

    def _object(self, members: list[Node], scope: _Scope) -> Description:
        if [member.type for member in members] == ["index_signature"]:
            key, value = (
                self._type(members[0].child_by_field_name(field_name), scope) for field_name in ("index_type", "type")
            )
            return ["map", key, value]
        fields = [
            {
                "name": name_of(member).strip("'\""),
                "type": self._type(member.child_by_field_name("type"), scope),
                "optional": "?" in syntax.marks(member),
            }
            for member in members
        ]
        return ["record", fields]

    def _named(self, name: str, given: list[Description], scope: _Scope) -> Description:
        if name in scope.variables or name in _SCALARS:
            return scope.variables.get(name) or _SCALARS[name]
        if not (found := self._find(scope.path, name)):
            return _built_in(name, given)
        path, node = found
        if scope.open.count(name) > 1:
            return NEVER
        names = map(name_of, parts(node.child_by_field_name("type_parameters")))
        variables = dict(zip(names, [*given, *[["any"]] * 9], strict=False))
        inner, own = _Scope(path, variables, (*scope.open, name)), name_of(node)
        if node.type == "type_alias_declaration":
            return self._type(node.child_by_field_name("value"), inner)
        body = node.child_by_field_name("body")
        if node.type == "interface_declaration":
            bases = (base for part in parts(node) if part.type == "extends_type_clause" for base in parts(part))
            return _merged([self._type(holder, inner) for holder in (*bases, body)])
        if self.imports.setdefault(own, (path, own)) != (path, own) or node.type == "abstract_class_declaration":
            return NEVER
        if node.type == "enum_declaration":
            return ["written", [f"{own}.{name_of(member) or text(member)}" for member in parts(body)]]
        return ["call", f"new {own}", next(self._constructors(path, node, inner), [])]

    def _constructors(self, path: str, node: Node, scope: _Scope) -> Iterator[list[Parameter]]:
        """Gives the class's own constructors, and then those that it inherits."""
        is_function = node.type == "function_declaration"
        for member in [node] if is_function else parts(node.child_by_field_name("body")):
            if is_function or (name_of(member) == "constructor" and member.type == "method_definition"):
                yield self.parameters(path, member, scope)
        heritage = " ".join(text(part) for part in parts(node) if part.type == "class_heritage")
        base = re.match(r"extends\s+([\w$]+)", heritage)
        if base and base[1] not in scope.open and (found := self._find(path, base[1])):
            yield from self._constructors(*found, _Scope(found[0], scope.variables, (*scope.open, base[1])))


def _merged(records: list[Description]) -> Description:
    if any(record[0] != "record" for record in records):
        return NEVER
    return ["record", list({field["name"]: field for record in records for field in record[1]}.values())]


def _built_in(name: str, given: list[Description]) -> Description:
    first, second = [*given, UNKNOWN, UNKNOWN][:2]
    match name, first:
        case "Readonly", _:
            return first
        case "Set" | "ReadonlySet", _:
            return ["call", "new Set", _given(_list_of(first))]
        case "Map" | "ReadonlyMap", _:
            return ["call", "new Map", _given(_list_of(["tuple", [first, second]]))]
        case "Record" | "Object", ["str" | "number", *_]:
            return ["map", first, second]
        case "Record", ["either", options] if all(option[0] == "written" for option in options):
            return ["record", [{"name": option[1][0][1:-1], "type": second, "optional": False} for option in options]]
        case "Partial" | "Required", ["record", fields]:
            return ["record", [{**field, "optional": name == "Partial"} for field in fields]]
        case "Date", _:
            return ["call", "new Date", _given(["int", 0, 4_000_000_000_000])]
        case "Uint8Array", _:
            return ["call", "new Uint8Array", _given(_list_of(["int", 0, 255]))]
    return _list_of(first) if name in _LISTS else _SCALARS.get(name.lower(), NEVER)
