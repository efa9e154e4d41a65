"""Edits that let the harness see what runs: probes in the files under review, and hooks on the calls of tests."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from counterexample_orchestrator.languages.syntax import Edit, descendants, insert, text

_BLOCKS = ("statement_block", "switch_case", "switch_default")
_WITH_A_BODY = ("if_statement", "for_statement", "for_in_statement", "while_statement", "do_statement")
_LAZY_OPERATORS = ("&&", "||", "??")


class Probed(NamedTuple):
    edits: list[Edit]
    # By probe, these are the lines with a word that runs whenever it is hit.
    lines: dict[int, set[int]]


def probed(root: Node, numbers: Iterator[int]) -> Probed:
    """Puts a call of `hit$` before each statement of a block, and each expression that may be passed over."""
    edits, lines = list[Edit](), dict[int, set[int]]()
    pending: list[tuple[Node, int | None, tuple[str, str] | None] | Edit] = [(root, None, None)]
    while pending:
        if isinstance(item := pending.pop(), Edit):
            edits.append(item)
            continue
        node, probe, around = item
        if around:
            edits.append(insert(node.start_byte, around[0].replace("@", f"hit$({(probe := next(numbers))})")))
            pending.append(insert(_end_of(node), around[1]))
        if node.type == "statement_block" and not node.named_children:
            edits.append(insert(node.start_byte + 1, f"hit$({(empty := next(numbers))});"))
            lines[empty] = {node.start_point[0] + 1}
        if probe is not None and not node.children and node.type not in ("{", "}", "else", "comment"):
            lines.setdefault(probe, set()).add(node.start_point[0] + 1)
        children = [
            (child, probe, _around(node, node.field_name_for_child(at), child))
            for at, child in enumerate(node.children)
        ]
        pending += reversed(children)
    return Probed(edits, lines)


def _end_of(node: Node) -> int:
    """A statement with no semicolon takes in the comment after it, where nothing can be added."""
    while code := [child for child in node.children if child.type != "comment"]:
        node = code[-1]
    return node.end_byte


def _around(parent: Node, field: str | None, child: Node) -> tuple[str, str] | None:
    kind = parent.type
    if not child.is_named or child.type in ("comment", "statement_block"):
        return None
    if kind in _BLOCKS:
        is_directive = child.type == "expression_statement" and child.children[0].type == "string"
        return None if field == "value" or is_directive else (" @;", "")
    if kind == "else_clause" or (kind in _WITH_A_BODY and field in ("consequence", "body")):
        return "{@;", "}"
    is_lazy = kind == "binary_expression" and field == "right" and parent.children[1].type in _LAZY_OPERATORS
    is_branch = kind == "ternary_expression" and field != "condition"
    return ("(@, ", ")") if is_lazy or is_branch or (kind == "arrow_function" and field == "body") else None


def hooked(root: Node) -> Iterator[Edit]:
    """Passes what a test calls through the recorder. The marks let it take the hooks out of a callback's source."""
    for node in descendants(root):
        hook, callee = _hook(node)
        if callee:
            yield Edit(node.start_byte, callee.start_byte, f" /*<*/{hook}(/*>*/")
            yield insert(callee.end_byte, "/*<*/)/*>*/")


def _hook(node: Node) -> tuple[str, Node | None]:
    arguments = node.child_by_field_name("arguments")
    callee = node.child_by_field_name("constructor") or node.child_by_field_name("function")
    if not (callee and arguments and arguments.type == "arguments") or node.child_by_field_name("type_arguments"):
        return "", None
    if node.type == "new_expression":
        return "new$", callee
    if callee.type in ("member_expression", "subscript_expression"):
        owner = callee.child_by_field_name("object")
        is_plain = owner and owner.type not in ("super", "this") and "?." not in text(callee)
        return "on$", owner if is_plain else None
    return "call$", None if text(callee) in ("require", "import", "super", "eval") else callee
