"""A Java file as practice sites compile it. Every line keeps its number."""

from typing import NamedTuple

from tree_sitter import Node

from counterexample_orchestrator.languages.java import nodes
from counterexample_orchestrator.languages.java.nodes import modifiers, name_of, words
from counterexample_orchestrator.languages.syntax import descendants, edited, insert, replace, text

_PACKAGES = ("java.util", "java.util.function", "java.util.stream", "java.math")
_SUPPLIED = {
    "ListNode": """
class ListNode {
    int val;
    ListNode next;
    ListNode() {}
    ListNode(int val) { this.val = val; }
    ListNode(int val, ListNode next) { this.val = val; this.next = next; }
}""",
    "TreeNode": """
class TreeNode {
    int val;
    TreeNode left, right;
    TreeNode() {}
    TreeNode(int val) { this.val = val; }
    TreeNode(int val, TreeNode left, TreeNode right) { this.val = val; this.left = left; this.right = right; }
}""",
    "Pair": """
@java.lang.SuppressWarnings("serial")
class Pair<K, V> extends java.util.AbstractMap.SimpleImmutableEntry<K, V> {
    Pair(K key, V value) { super(key, value); }
    @java.lang.Override public int hashCode() { return java.util.Objects.hash(getKey(), getValue()); }
    @java.lang.Override public boolean equals(java.lang.Object other) { return super.equals(other); }
}""",
}
_SITE_PAIR = "javafx.util"
_IMMUTABLE = ("integral_type", "floating_point_type", "boolean_type")


class SiteSource(NamedTuple):
    source: str
    supplied: str  # a second file, with the classes that the first uses and does not define; or empty
    classes: dict[str, str]  # the JVM's name for each
    changes_statics: bool  # one call may leave something in a static field for the next


def prepare(source: str) -> SiteSource:
    root = nodes.root_of(source)
    package = next((child for child in root.named_children if child.type == "package_declaration"), None)
    imports = {
        "".join(text(child).split()): child for child in root.named_children if child.type == "import_declaration"
    }
    missing = "".join(f"import {each}.*;" for each in _PACKAGES if f"import{each}.*;" not in imports)
    types = nodes.top_level_types(root)
    edits = [
        insert(package.end_byte if package else 0, missing),
        *(replace(node) for line, node in imports.items() if line.startswith(f"import{_SITE_PAIR}.")),
        # A public class would need a file of its own name.
        *(replace(modifiers(each)["public"]) for each in types if "public" in modifiers(each)),
    ]
    lacking = words(root, "type_identifier") - set(map(name_of, types))
    supplied = "".join(code for name, code in _SUPPLIED.items() if name in lacking)
    prefix = "".join(f"{text(node)}." for node in descendants(package) if node.type == "identifier") if package else ""
    classes = {name_of(node): prefix + name for name, node in nodes.classes(root)}
    return SiteSource(edited(source, edits), supplied and text(package) + supplied, classes, _changes_statics(root))


def _changes_statics(root: Node) -> bool:
    """Errs towards yes: an array or an object in a static field may be changed under any name."""
    numbers, assigned = set(), set()
    for node in descendants(root):
        if node.type == "field_declaration" and "static" in modifiers(node):
            kind, declarators = node.child_by_field_name("type"), node.children_by_field_name("declarator")
            is_array = any(declarator.child_by_field_name("dimensions") for declarator in declarators)
            if is_array or not (kind and (kind.type in _IMMUTABLE or text(kind) == "String")):
                return True
            numbers |= set(map(name_of, declarators))
        elif node.type in ("assignment_expression", "update_expression") and node.named_children:
            assigned |= words(node.named_children[0], "identifier")
    return bool(numbers & assigned)
