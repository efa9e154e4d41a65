"""JavaScript's calls, by tree-sitter. A node's `parent` and a branch's `text` are slow in deep code, so go unused."""

from collections.abc import Container, Iterator

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from counterexample.traps.patterns import NO_SHAPES, Call, Shapes, string_shapes

_GRAMMAR = Language(tree_sitter_javascript.language())
_CALLS = {"call_expression": "function", "new_expression": "constructor"}
_OPERATIONS = ("binary_expression", "augmented_assignment_expression", "unary_expression")
_FUNCTIONS = ("arrow_function", "function_expression")
_COMPARISONS = ("<", "<=", ">", ">=")
_CONTAINER_MAKERS = ("Array", "Array.from", ".fill")
# Where a node binds a name: in one of its fields, or in all of its children.
_BINDING_FIELDS = {
    **dict.fromkeys(("function_declaration", "generator_function_declaration", "function_expression"), "name"),
    **dict.fromkeys(("variable_declarator", "class_declaration", "class", "generator_function"), "name"),
    **dict.fromkeys(("assignment_pattern", "object_assignment_pattern", "for_in_statement"), "left"),
    **dict.fromkeys(("arrow_function", "catch_clause"), "parameter"),
    "assignment_expression": "left",
    "pair_pattern": "value",
}
_BINDING_LISTS = {
    *("formal_parameters", "array_pattern", "object_pattern", "rest_pattern"),
    *("import_clause", "namespace_import"),
}


def calls(source: str, wanted: Container[str]) -> Iterator[Call]:
    root = Parser(_GRAMMAR).parse(source.encode(errors="replace")).root_node
    if root.has_error:
        return
    nodes = [root]
    for node in nodes:
        nodes.extend(node.named_children)
    names = _Names(nodes)
    for node in nodes:
        field = node.child_by_field_name
        if node.type in _CALLS and (function := field(_CALLS[node.type])):
            if (callee := names.callee(function)) in wanted:
                place = function.child_by_field_name("property") or function
                receiver = _shapes(function.child_by_field_name("object"), names)
                yield _call(callee, place, _parts(field("arguments")), names)._replace(receiver=receiver)
        elif node.type in _OPERATIONS and (operator := field("operator")):
            callee = operator.type[:-1] if node.type == "augmented_assignment_expression" else operator.type
            if callee in wanted:
                yield _call(callee, operator, _parts(node), names)


class _Names:
    """Tracks what the file's names stand for.

    One that it binds anywhere is its own everywhere: a miss is the lesser harm.
    """

    def __init__(self, nodes: list[Node]) -> None:
        self._own: set[str] = set()
        self._own_methods: set[str] = set()
        for node in nodes:
            kind, field = node.type, node.child_by_field_name
            if kind in _BINDING_FIELDS:
                self._own.add(_name(field(_BINDING_FIELDS[kind])))
            elif kind in _BINDING_LISTS:
                self._own.update(map(_name, node.named_children))
            elif kind == "import_specifier":
                self._own.add(_name(field("alias") or field("name")))
            if kind == "method_definition":
                self._own_methods.add(_name(field("name")))
            elif kind == "pair" and _is_function(field("value")):
                self._own_methods.add(_name(field("key")))
            elif kind == "assignment_expression" and _is_function(field("right")) and (target := field("left")):
                self._own_methods.add(_name(target.child_by_field_name("property")))

    def callee(self, node: Node | None) -> str:
        """Names what is called as the catalogue does, or returns "" for something of the file's own."""
        if not node or node.type != "member_expression":
            return "" if _name(node) in self._own else _name(node)
        owner, name = _name(node.child_by_field_name("object")), _name(node.child_by_field_name("property"))
        if owner[:1].isupper() and owner not in self._own:  # Math, Array and the like
            return f"{owner}.{name}"
        return "" if name in self._own_methods else f".{name}"


def _call(callee: str, place: Node, arguments: list[Node], names: _Names) -> Call:
    first, second = (*(_shapes(argument, names) for argument in arguments[:2]), NO_SHAPES, NO_SHAPES)[:2]
    return Call(callee, (place.start_point[0] + 1, place.start_point[1]), len(arguments), first, second)


def _shapes(node: Node | None, names: _Names) -> Shapes:
    if not (node := _bare(node)):
        return NO_SHAPES
    shapes: set[str] = set()
    match node.type:
        case "string":
            return string_shapes(_text(node)[1:-1])
        case "template_string":
            is_plain = all(child.type != "template_substitution" for child in node.named_children)
            return string_shapes(_text(node)[1:-1]) if is_plain else frozenset({"string"})
        case "number":
            shapes = {"number", f"number:{_text(node)}"}
        case "spread_element":
            shapes = {"spread"}
        case "identifier" | "member_expression":
            shapes = {"variable", f"name:{names.callee(node)}"}
        case "array" | "object":
            shapes = {"container", *(["filled"] if any(part.type != "spread_element" for part in _parts(node)) else [])}
        case "call_expression" | "new_expression":
            callee = names.callee(node.child_by_field_name(_CALLS[node.type]))
            is_container = node.type == "new_expression" or callee in _CONTAINER_MAKERS
            shapes = {f"call:{callee}", *(["container"] if is_container else [])}
        case "binary_expression":
            shapes = {f"operator:{_operator(node)}"}
        case "unary_expression" if _operator(node) == "-":
            shapes = {"number" if _parts(node)[0].type == "number" else "negated"}
        case "arrow_function" | "function_expression" if _operator(_result(node)) in _COMPARISONS:
            shapes = {"predicate"}
    return frozenset(shapes)


def _result(function: Node) -> Node | None:
    """Returns what a function returns, if that is all that it does."""
    body = function.child_by_field_name("body")
    if not body or body.type != "statement_block":
        return _bare(body)
    statements = _parts(body)
    returned = _parts(statements[0]) if statements and statements[0].type == "return_statement" else []
    return _bare(returned[0]) if returned else None


def _bare(node: Node | None) -> Node | None:
    while node and node.type == "parenthesized_expression":
        node = _parts(node)[0]
    return node


def _parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra] if node else []


def _operator(node: Node | None) -> str:
    return operator.type if node and (operator := node.child_by_field_name("operator")) else ""


def _is_function(node: Node | None) -> bool:
    return node is not None and node.type in _FUNCTIONS


def _name(node: Node | None) -> str:
    return _text(node) if node and "identifier" in node.type else ""


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
