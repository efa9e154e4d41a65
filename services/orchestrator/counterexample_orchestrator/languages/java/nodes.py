"""Java's syntax tree, by tree-sitter."""

from collections.abc import Iterator

import tree_sitter_java
from tree_sitter import Language, Node, Parser

from counterexample_orchestrator.languages.syntax import descendants, text

TYPE_DECLARATIONS = ("class_declaration", "record_declaration", "enum_declaration", "interface_declaration")
SOLUTION = "Solution"

_GRAMMAR = Language(tree_sitter_java.language())


def root_of(source: str) -> Node:
    return Parser(_GRAMMAR).parse(source.encode(errors="replace")).root_node


def name_of(node: Node) -> str:
    return text(node.child_by_field_name("name"))


def modifiers(node: Node) -> dict[str, Node]:
    return {word.type: word for child in node.children if child.type == "modifiers" for word in child.children}


def members(declaration: Node, kind: str) -> list[Node]:
    body = declaration.child_by_field_name("body")
    return [child for child in body.named_children if child.type == kind] if body else []


def top_level_types(root: Node) -> list[Node]:
    return [child for child in root.named_children if child.type in TYPE_DECLARATIONS]


def classes(root: Node) -> Iterator[tuple[str, Node]]:
    """Those that may hold the target, by the JVM's name for them within their package."""
    for outer in (each for each in top_level_types(root) if each.type == "class_declaration"):
        yield name_of(outer), outer
        for inner in members(outer, "class_declaration"):
            if name_of(inner) == SOLUTION and "static" in modifiers(inner):
                yield f"{name_of(outer)}${SOLUTION}", inner


def words(node: Node, kind: str) -> set[str]:
    return {text(each) for each in descendants(node) if each.type == kind}
