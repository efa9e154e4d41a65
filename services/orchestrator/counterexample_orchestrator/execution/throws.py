"""Whether a program failed on purpose, where no harness was inside it to see: a whole program, or C++.

The runtime's report gives the error's type and its line. The syntax tree says whether a statement there throws it.
"""

import ast
from collections.abc import Iterator
from functools import lru_cache
from importlib import import_module
from typing import NamedTuple

from counterexample.python_syntax import parse_module
from counterexample_orchestrator.execution.crashes import UNCAUGHT_VALUE, resource_named
from counterexample_orchestrator.execution.outcomes import Fault
from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.spec.values import Language

_GRAMMARS: dict[Language, str] = {"javascript": "javascript", "java": "java", "cpp": "cpp", "typescript": "typescript"}
# In languages that we do not parse: the errors that the runtime does not raise by itself.
_PROGRAMS_OWN: dict[Language, tuple[str, ...]] = {
    "csharp": ("Exception", "ApplicationException", "ArgumentException", "NotSupportedException"),
    "pascal": ("Exception", "EAssertionFailed"),
    "php": ("Exception", "InvalidArgumentException", "RuntimeException", "DomainException", "AssertionError"),
    "ruby": ("RuntimeError", "StandardError", "ArgumentError"),
}
# These name every error "panic", and word their own in a few fixed ways.
_GO_RUNTIME = ("runtime error: ", "assignment to entry in nil map", "interface conversion: ")
_RUST_RUNTIME = ("index out of bounds", "attempt to ", "called `", "range ", "slice ", "byte index", "capacity over")


class _Throw(NamedTuple):
    first_line: int
    last_line: int
    # Without its module. Empty where the statement throws a value that was made elsewhere.
    type_name: str


def settled(fault: Fault, file: TextFile) -> Fault:
    """The message of an error that a program raises by itself is its own, so only the type tells anything."""
    if is_deliberate(fault, file):
        return Fault(fault.name, fault.message, fault.line, resource_named(fault.name), is_deliberate=True)
    return fault._replace(is_deliberate=False)


def is_deliberate(fault: Fault, file: TextFile) -> bool:
    if fault.is_deliberate is not None:
        return fault.is_deliberate
    if fault.name == UNCAUGHT_VALUE:
        return True
    if file.language in ("go", "rust"):
        return fault.name == "panic" and not fault.message.startswith((*_GO_RUNTIME, *_RUST_RUNTIME))
    if file.language in _PROGRAMS_OWN:
        return fault.name in _PROGRAMS_OWN[file.language]
    return any(
        throw.first_line <= fault.line <= throw.last_line and throw.type_name in ("", _unqualified(fault.name))
        for throw in _throws(file.text, file.language)
    )


@lru_cache(maxsize=16)
def _throws(source: str, language: Language) -> tuple[_Throw, ...]:
    if language == "python":
        return tuple(_in_python(source))
    return tuple(_in_braces(source, _GRAMMARS[language])) if language in _GRAMMARS else ()


def _in_python(source: str) -> Iterator[_Throw]:
    try:
        tree = parse_module(source)
    except (SyntaxError, ValueError, RecursionError):  # the jail's Python may be newer than ours
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Assert):
            yield _Throw(node.lineno, node.end_lineno or 0, "AssertionError")
        elif isinstance(node, ast.Raise) and node.exc:
            name = _unqualified(ast.unparse(node.exc.func if isinstance(node.exc, ast.Call) else node.exc))
            yield _Throw(node.lineno, node.end_lineno or 0, name if name[:1].isupper() else "")


def _in_braces(source: str, grammar: str) -> Iterator[_Throw]:
    import tree_sitter

    module = import_module(f"tree_sitter_{grammar}")
    language = module.language_typescript() if grammar == "typescript" else module.language()
    pending = [tree_sitter.Parser(tree_sitter.Language(language)).parse(source.encode(errors="replace")).root_node]
    while pending:
        node = pending.pop()
        pending += node.children
        lines = node.start_point[0] + 1, node.end_point[0] + 1
        if node.type == "assert_statement":
            yield _Throw(*lines, "AssertionError")
        elif node.type == "throw_statement" and node.named_children:
            made = map(node.named_children[0].child_by_field_name, ("constructor", "type", "function"))
            name = next((part.text.decode() for part in made if part and part.text), "")
            yield _Throw(*lines, _unqualified(name))


def _unqualified(name: str) -> str:
    return name.replace("::", ".").rpartition(".")[2]
