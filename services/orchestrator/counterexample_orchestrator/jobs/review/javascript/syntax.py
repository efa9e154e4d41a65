"""A JavaScript or TypeScript file's tree, and its functions, methods and values."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from tree_sitter import Node

from counterexample.errors import InvalidInput
from counterexample.inputs.source_paths import is_for_a_bundler, language_of
from counterexample_orchestrator.jobs.review.changes.outlines import Declared, Definition, Statement
from counterexample_orchestrator.jobs.review.javascript import markup
from counterexample_orchestrator.languages.javascript import signature
from counterexample_orchestrator.languages.javascript.signature import (
    CLASSES,
    FUNCTIONS,
    comment_on,
    declared,
    marks,
    name_of,
)
from counterexample_orchestrator.languages.syntax import descendants, parts, text
from counterexample_orchestrator.spec.files import TextFile

_LAYOUT = ("comment", ";", ",", '"', "'")
_RAW = re.compile(r"String\.raw`((?:[^`$\n]|\$(?!\{))*)`")
# A call of one of these with a function gives data, and not a function.
_GIVES_DATA = re.compile(r"\.(?:map|flatMap|filter|reduce|forEach|find|some|every|sort|replace\w*|from|then)$")
_VARIABLES = ("lexical_declaration", "variable_declaration")


def parse(path: str, source: str) -> tuple[TextFile, Node]:
    """Raises InvalidInput."""
    dialect = "tsx" if path.endswith(".tsx") else language_of(path)
    try:
        return signature.checked(TextFile(path, source), dialect)
    except InvalidInput:
        # The grammar refuses escapes that only a tagged template may hold.
        if (plain := _RAW.sub(lambda raw: json.dumps(raw[1]), source)) != source:
            return parse(path, plain)
        if dialect == "typescript" or not markup.may_be_in(source):
            raise
    # JavaScript's own grammar also refuses attributes with names such as `in` and `class`.
    return signature.checked(TextFile(path, markup.with_ampersands_escaped(source)), "tsx")


def parse_typescript(source: str) -> Node:
    return parse("text.ts", source)[1]


def definitions(path: str, root: Node) -> Iterator[Definition]:
    functions = dict(signature.functions_of(root, ""))
    yield from (_function(path, name, node) for name, node in functions.items())
    for owner in dict.fromkeys(re.findall(r"^([\w$]+)\.prototype\.", text(root), re.MULTILINE)):
        yield from (_function(path, f"{owner}.{name}", node) for name, node in signature.functions_of(root, owner))
    for node in map(declared, parts(root)):
        if node.type in CLASSES:
            yield from _members(path, name_of(node), node)
        elif node.type in _VARIABLES:
            for variable in (part for part in parts(node) if name_of(part) not in functions):
                yield from _bound(path, name_of(variable), variable, variable.child_by_field_name("value"))
        elif node.type == "enum_declaration":
            yield _value(path, name_of(node), node)
        elif node.type == "expression_statement":
            yield from _affected(path, parts(node)[0])
            yield from (inner for body in _run_at_once(parts(node)[0]) for inner in definitions(path, body))
        elif node.type == "export_statement":
            yield from _exported(path, node.child_by_field_name("value"))


def script(root: Node) -> Iterator[str]:
    for node in parts(root):
        is_call = node.type == "expression_statement" and parts(node)[0].type in ("call_expression", "await_expression")
        if is_call and (bodies := list(_run_at_once(parts(node)[0]))):
            yield from (code for body in bodies for code in script(body))
        elif is_call or re.fullmatch(r"(?:if|for|for_in|while|do|switch|try|throw)_statement", node.type):
            yield _code_of(node)


def _run_at_once(node: Node, is_called: bool = False) -> Iterator[Node]:
    """Yields the bodies of the functions that enclose a whole script, as in `(function () {…})()` and UMD."""
    body = node.child_by_field_name("body")
    if node.type in FUNCTIONS:
        yield from [body] if is_called and body and body.type == "statement_block" else ()
    elif node.type in ("parenthesized_expression", "unary_expression", "member_expression"):
        yield from _run_at_once(parts(node)[0], is_called)
    elif node.type == "call_expression" and (callees := list(_run_at_once(node.children[0], True))):
        given = parts(node.child_by_field_name("arguments"))
        yield from (*callees, *(inner for argument in given for inner in _run_at_once(argument, True)))


def _wrapped(path: str, name: str, value: Node) -> Definition | None:
    """Returns the function in a value such as `curry(function (a, b) {…})`. A component's wrapper is a constant."""
    inner: Node | None = value
    while inner and inner.type == "call_expression" and not _GIVES_DATA.search(text(inner.children[0])):
        given = parts(inner.child_by_field_name("arguments"))
        inner = next((node for node in reversed(given) if node.type in (*FUNCTIONS, "call_expression")), None)
    if not inner or inner is value or inner.type not in FUNCTIONS or is_for_a_bundler(path):
        return None
    return replace(_function(path, name, inner), text=text(value), normalise=partial(_code_of, value))


def is_assigned_to_an_object(function: Definition) -> bool:
    """It was defined as in `parse.strict = function …`, and so is called on that object and not on an instance."""
    assignment = function.node.parent
    if assignment.type in ("object", "pair"):
        literal = assignment if assignment.type == "object" else assignment.parent
        return not text(literal.parent.children[0]).endswith(".prototype")
    return assignment.type == "assignment_expression" and ".prototype." not in text(assignment.children[0])


def _bound(path: str, names: str, node: Node, value: Node | None) -> Iterator[Definition]:
    if value and value.type == "class":
        yield from _members(path, names, value)
    elif value and names.replace("$", "_").isidentifier() and (function := _wrapped(path, names, value)):
        yield function
    else:
        yield from (_value(path, name, node) for name in re.findall(r"[\w$]+", names))
        if value and value.type == "object" and names.isidentifier():
            yield from (method for method in _methods(path, names, value) if method.is_function)


def _methods(path: str, owner: str, literal: Node) -> Iterator[Definition]:
    """An arrow function in an object is more often an entry of a table than a method."""
    for member in parts(literal):
        name = name_of(member) or text(member.child_by_field_name("key"))
        function = member.child_by_field_name("value") or member
        if name.replace("$", "_").isidentifier():
            is_method = (
                function.type in FUNCTIONS and function.type != "arrow_function" and not marks(member) & {"get", "set"}
            )
            yield _function(path, f"{owner}.{name}", function) if is_method else _value(path, f"{owner}.{name}", member)


def _exported(path: str, value: Node | None) -> Iterator[Definition]:
    if value and value.type == "class":
        yield from _members(path, name_of(value) or "default", value)
    yield from filter(None, [value and _wrapped(path, "default", value)])
    for pair in parts(value, "pair") if value and value.type == "object" else ():
        if pair.children[-1].type not in (*FUNCTIONS, "identifier"):
            yield from _bound(path, text(pair.children[0]), pair, pair.children[-1])


def _affected(path: str, node: Node) -> Iterator[Definition]:
    """A statement at the top may fill a table, as `SIGNS.euro = "€"` and `define("EURO", "€")` do."""
    if node.type == "call_expression":
        owner = re.findall(r"^([\w$]+)\.", text(node.children[0]))
        keys = re.findall(r"""^\(\s*["']([\w$]+)["']""", text(node.child_by_field_name("arguments")))
        yield from (_value(path, name, node) for name in (*owner, *keys))
    elif node.type == "assignment_expression":
        target, value = text(node.children[0]).removeprefix("module."), node.children[-1]
        if target == "exports":
            yield from _exported(path, value)
        elif value.type == "object" and (owner_name := re.fullmatch(r"([\w$]+)\.prototype", target)):
            yield from _methods(path, owner_name[1], value)
        elif value.type in FUNCTIONS and re.fullmatch(r"(?!exports\.)[\w$]+\.[\w$]+", target):
            yield _function(path, target, value)
        elif value.type not in (*FUNCTIONS, "identifier") and (name := re.match(r"(?:exports\.)?([\w$]+)", target)):
            yield from _bound(path, name[1], node, value)


def _members(path: str, owner: str, node: Node) -> Iterator[Definition]:
    for member in parts(node.child_by_field_name("body")):
        name, function = name_of(member), member.child_by_field_name("value") or member
        if function.type in FUNCTIONS and re.fullmatch(r"[\w$]+", name) and "set" not in marks(member):
            yield _function(path, f"{owner}.{name}", function)
        elif name and member.type != "method_signature":
            yield _value(path, f"{owner}.{name.removeprefix('#')}", member)


def _value(path: str, name: str, node: Node) -> Definition:
    return Definition(path, name, text(node), partial(_code_of, node), line=node.start_point[0] + 1)


def _function(path: str, name: str, node: Node) -> Definition:
    body = node.child_by_field_name("body")
    heading = (node.text or b"")[: body.start_byte - node.start_byte if body else None].decode(errors="replace")
    first, last = node.start_point[0] + 1, node.end_point[0] + 1
    code = partial(_code_of, node)
    return Definition(path, name, text(node), code, True, first, first, last, heading.strip(), comment_on(node), node)


def declared_in(root: Node) -> Declared:
    classes, private = set[str](), set[str]()
    for node in descendants(root):
        if node.is_named and node.type in (*CLASSES, "class"):
            classes.add(name_of(node))
        elif node.type == "accessibility_modifier" and text(node) != "public" and node.parent:
            private.add(name_of(node.parent) or text(node.parent.child_by_field_name("pattern")))
    return Declared(frozenset(classes), frozenset(private))


def statements(function: Node) -> list[Statement]:
    """V8 says what has run by position, so each line of code stands for itself."""
    tokens, depths = dict[int, list[str]](), dict[int, int]()
    pending = [(function.child_by_field_name("body") or function, 0)]
    while pending:
        node, depth = pending.pop()
        if node.children and node.type not in ("string", "regex"):
            inner = depth + (node.type == "statement_block")
            pending += [(child, inner) for child in reversed(node.children)]
        elif node.type not in (*_LAYOUT, "{", "}"):
            line = node.start_point[0] + 1
            tokens.setdefault(line, []).append(text(node)[1:-1] if node.type == "string" else text(node))
            depths.setdefault(line, depth)
    # A line that only closes brackets is no code of its own.
    return [
        Statement(" ".join(words), depths[line], line, line)
        for line, words in tokens.items()
        if not {*words} <= {")", "]", "else"}
    ]


def _code_of(node: Node) -> str:
    """A statement's end is marked, since a line break alone can make one."""
    tokens = []
    for descendant in descendants(node):
        if descendant.type.endswith("_statement") and descendant.type != "empty_statement":
            tokens.append(";")
        elif descendant.type in ("string_fragment", "regex_pattern"):
            tokens.append(repr(text(descendant)))
        elif descendant.type == "string" and not descendant.named_children:
            tokens.append("''")
        elif not descendant.children and descendant.type not in _LAYOUT:
            tokens.append(text(descendant))
    return " ".join(tokens)
