"""Keeps one declaration that the grammar cannot read from hiding the others."""

import re

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from counterexample_orchestrator.languages.cpp.skeleton import LineGroups

_GRAMMAR = Language(tree_sitter_cpp.language())
_NAME = re.compile(rb"\b(?!__attribute__|decltype|alignas)([A-Za-z_]\w*+) \(")
# Recovery from errors takes more than linear time, so the grammar never sees a long stretch of them.
_LONGEST_DECLARATION = 4000


def read(skeleton: LineGroups) -> tuple[Node, dict[int, int]]:
    """Also gives the lines of the unreadable declarations, by offset. A function among them keeps only its name."""
    parser, text, unreadable = Parser(_GRAMMAR), bytearray(skeleton.text), {}
    for start, end in skeleton.statements:
        statement = skeleton.text[start:end]
        readings = (statement, b"struct S { %b };" % statement)
        if len(statement) <= _LONGEST_DECLARATION and any(
            not parser.parse(reading).root_node.has_error for reading in readings
        ):
            continue
        unreadable[start] = skeleton.lines[start]
        name = _NAME.search(statement) if statement.endswith(b"{}\n") else None
        stub = (b"T %b()" % name[1]).ljust(len(statement) - 3) + b"{}\n" if name else b" " * len(statement)
        text[start:end] = stub
    return parser.parse(bytes(text)).root_node, unreadable
