"""The calls of a function in tests and comments, read without running them."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from tree_sitter import Node

from counterexample.errors import InvalidInput
from counterexample_orchestrator.jobs.review.arguments import builders
from counterexample_orchestrator.jobs.review.arguments.builders import Term
from counterexample_orchestrator.jobs.review.changes.outlines import Usage
from counterexample_orchestrator.jobs.review.javascript import syntax
from counterexample_orchestrator.languages.javascript.signature import (
    FUNCTIONS,
    name_of,
    parameter_nodes,
)
from counterexample_orchestrator.languages.syntax import descendants, parts, text
from counterexample_orchestrator.spec import literals

Bindings = Mapping[str, Node]

_MOST_ROWS, _DEEPEST = 60, 12
_SEE_THROUGH = ("as_expression", "satisfies_expression", "parenthesized_expression", "non_null_expression")
_SCALARS = ("number", "string", "true", "false", "null", "unary_expression")
_EXAMPLE = re.compile(
    r"^[ \t>]*(?:@example\s+)?([\w$.]+\(.*?\));?\s*(?:(?://\s*)?(?:=>|->|→)|//\s*returns)\s*(.+)$", re.M
)
_EQUALS = re.compile(r"(?:assert\.)?(?:deep)?(?:[sS]trict)?[eE]qual|t\.(?:is|deepEqual)")


def calls(root: Node, name: str) -> Iterator[Usage]:
    for node in descendants(root):
        callee = node.child_by_field_name("constructor") or node.child_by_field_name("function")
        if callee and text(callee).rpartition(".")[2] == name:
            for row in _rows(node):
                receiver, expected = callee.child_by_field_name("object"), _asserted(node)
                call = term_of(node, row)
                if call.kind == "call":
                    yield Usage(call, receiver and term_of(receiver, row), expected and term_of(expected, row))


def documented(comment: str, name: str) -> Iterator[Usage]:
    """Finds the examples in a comment, which are written as `f(1) // => 2`."""
    for call, result in _EXAMPLE.findall(comment):
        with suppress(InvalidInput):
            for usage in calls(syntax.parse_typescript(call), name):
                yield usage._replace(expected=_data(result), is_documented=True)


def _data(source: str) -> Term | None:
    with suppress(InvalidInput, IndexError):
        term = term_of(parts(parts(syntax.parse_typescript(f"({source.removesuffix(';')})"))[0])[0])
        return term if _is_data(term) else None
    return None


def _is_data(term: Term) -> bool:
    return term.kind not in ("other", "call") and all(map(_is_data, term.parts))


def term_of(node: Node, row: Bindings | None = None, depth: int = 0) -> Term:
    field, source, row = node.child_by_field_name, text(node), row or {}

    def inner(value_node: Node) -> Term:
        return term_of(value_node, row, depth + 1)

    if depth > _DEEPEST or any(part.type == "spread_element" for part in (*parts(node), *parts(field("arguments")))):
        return Term(source)
    if node.type in _SEE_THROUGH:
        return inner(parts(node)[0])
    if node.type in ("identifier", "shorthand_property_identifier"):
        value = row.get(source) or _declared_value(node)
        return inner(value) if value else Term(source)
    if node.type in _SCALARS:
        with suppress(literals.NotALiteral):
            value = literals.parse(source)
            if node.type != "string" and source.endswith("n"):
                return Term(source, "scalar", value, style="bigint")
            return Term(builders.literal(value, "javascript"), "scalar", value)
    if node.type == "array":
        items = tuple(map(inner, parts(node)))
        return Term(f"[{', '.join(item.text for item in items)}]", "list", parts=items)
    if node.type == "object" and all(part.type in ("pair", "shorthand_property_identifier") for part in parts(node)):
        keys = [text(part.child_by_field_name("key") or part).strip("'\"") for part in parts(node)]
        values = [inner(part.child_by_field_name("value") or part) for part in parts(node)]
        pairs = [(Term(json.dumps(key), "scalar", key), member) for key, member in zip(keys, values, strict=True)]
        written = ", ".join(f"{key.text}: {member.text}" for key, member in pairs)
        return Term(f"{{{written}}}", "dict", parts=tuple(Term("pair", "pair", parts=pair) for pair in pairs))
    if node.type in ("call_expression", "new_expression"):
        callee = f"new {text(field('constructor'))}" if field("constructor") else text(field("function"))
        given = tuple(map(inner, parts(field("arguments"))))
        return Term(
            f"{callee}({', '.join(argument.text for argument in given)})", "call", callee, given, ("",) * len(given)
        )
    return Term(" ".join(source.split("\n")))


def _declared_value(name: Node) -> Node | None:
    """Finds a name's value in the nearest `const` or `let` before it."""
    node: Node | None = name
    while node:
        before = node.prev_named_sibling
        for variable in parts(before) if before and before.type == "lexical_declaration" else ():
            value = variable.child_by_field_name("value")
            if name_of(variable) == text(name):
                return None if text(value).startswith("require(") else value
        node = before or node.parent
    return None


def _rows(call: Node) -> list[Bindings]:
    """Gives the rows of the `test.each([...])` or the `for … of [...]` that the call is in."""
    node = call.parent
    while node:
        names, table = list[Node](), None
        if node.type == "for_in_statement" and (left := node.child_by_field_name("left")):
            names, table = parts(left) if left.type == "array_pattern" else [left], node.child_by_field_name("right")
        elif node.type in FUNCTIONS and node.parent and node.parent.parent:
            callee = node.parent.parent.child_by_field_name("function")
            if callee and text(callee.child_by_field_name("function")).endswith(".each"):
                names = [one.child_by_field_name("pattern") or one for one in parameter_nodes(node)]
                table = next(iter(parts(callee.child_by_field_name("arguments"))), None)
        if table := _declared_value(table) if table and table.type == "identifier" else table:
            rows = (parts(row) if len(names) > 1 else [row] for row in parts(table)[:_MOST_ROWS])
            return [dict(zip(map(text, names), row, strict=False)) for row in rows] if table.type == "array" else []
        node = node.parent
    return [{}]


def _asserted(call: Node) -> Node | None:
    outer = call.parent.parent if call.parent and call.parent.type == "arguments" else None
    given = parts(call.parent)
    if not outer or given[0] != call:
        return None
    callee = text(outer.child_by_field_name("function"))
    if _EQUALS.fullmatch(callee) and len(given) > 1:
        return given[1]
    matcher = outer.parent.parent if callee == "expect" and outer.parent else None
    if matcher and text(matcher.child_by_field_name("function")).endswith((").toBe", ").toEqual", ").toStrictEqual")):
        return next(iter(parts(matcher.child_by_field_name("arguments"))), None)
    return None
