"""JavaScript's functions, by tree-sitter."""

import re
from collections.abc import Iterator

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from counterexample.errors import InvalidInput
from counterexample_orchestrator.problem import hints
from counterexample_orchestrator.problem.domains import NOTHING
from counterexample_orchestrator.problem.files import TextFile, plain_spaces_outside_strings
from counterexample_orchestrator.problem.signatures.model import Function, Module, Parameter, Statement

_GRAMMAR = Language(tree_sitter_javascript.language())
_DECLARATIONS = ("function_declaration", "generator_function_declaration")
_EXPRESSIONS = ("arrow_function", "function_expression", "generator_function", "method_definition")
_CONSOLE = {"stdin", "readFileSync", "readline", "prompt", "argv", "exit"}
_PROTOTYPE = re.compile(r"([\w$]+)\.prototype\.([\w$]+)")
_EXPORTS = re.compile(r"(?:module\.)?exports(?:\.([\w$]+))?")


def parse(file: TextFile) -> Module:
    file = file._replace(text=plain_spaces_outside_strings(file.text)) if _root(file).has_error else file
    root = _root(file)
    if root.has_error:
        broken = next((each for each in _descendants(root) if each.is_error or each.is_missing), root)
        found = f"expected {broken.type!r}" if broken.is_missing else f"near {_text(broken).splitlines()[0][:40]!r}"
        raise InvalidInput(f"{file.name}, line {broken.start_point[0] + 1}: syntax error: {found}")
    functions = {}
    methods: dict[str, list[Function]] = {}
    comments: list[str] = []
    opening_comments = "\n".join(_uncomment(each) for each in root.children[:1] if each.type == "comment")
    for statement in root.named_children:
        if statement.type == "comment":
            comments.append(_uncomment(statement))
            continue
        for name, node in _definitions(statement):
            functions[name] = _function(name, node, "\n".join(comments) or opening_comments)
        for owner, method in _methods(statement, "\n".join(comments)):
            methods.setdefault(owner, []).append(method._replace(owner=owner))
        comments = []
    classes = tuple(_class(name, functions.pop(name, None), own) for name, own in methods.items())
    kinds = {each.type for each in root.named_children}
    is_es_module = bool(kinds & {"import_statement", "export_statement"}) or file.name.lower().endswith(".mjs")
    statements = tuple(_statement(each) for each in root.named_children if each.type != "comment")
    is_program = bool(re.search(r"\bstdin\b|readFileSync\(\s*0|\breadline\(\)", file.text))
    return Module(file, functions, statements, bool(classes), is_es_module, classes, is_program)


def _methods(node: Node, documentation: str) -> Iterator[tuple[str, Function]]:
    """Of a class, or `Name.prototype.method = function…`; each with its class's name."""
    node = node.child_by_field_name("declaration") or node
    if node.type == "class_declaration" and (body := node.child_by_field_name("body")):
        for member in (each for each in body.named_children if each.type == "method_definition"):
            before, name = member.prev_named_sibling, _text(member.child_by_field_name("name"))
            comment = _uncomment(before) if before and before.type == "comment" else ""
            if not (
                name.startswith(("_", "#")) or _text(member).startswith(("get ", "set ", "private ", "protected "))
            ):
                yield _text(node.child_by_field_name("name")), _function(name, member, comment)
    elif node.type == "expression_statement" and (assignment := node.named_children[0]).type == "assignment_expression":
        place = _PROTOTYPE.fullmatch(_text(assignment.child_by_field_name("left")))
        if place and (value := assignment.child_by_field_name("right")) and value.type in _EXPRESSIONS:
            yield place[1], _function(place[2], value, documentation)


def _class(name: str, constructor: Function | None, methods: list[Function]) -> Function:
    constructor = next((each for each in methods if each.name == "constructor"), constructor)
    return Function(
        name,
        constructor.parameters if constructor else (),
        constructor.documentation if constructor else "",
        frozenset(word for each in (*methods, constructor) if each for word in each.mentions),
        methods=tuple(each for each in methods if each is not constructor),
    )


def _statement(node: Node) -> Statement:
    inside = list(_descendants(node))
    functions = {name for name, _ in _definitions(node)}
    is_definition = bool(functions or any(_methods(node, ""))) or node.type in ("class_declaration", "import_statement")
    declarators = [each for each in inside if each.type == "variable_declarator"]
    at_top = [each for each in declarators if each.parent and node in (each.parent, each.parent.parent)]
    bound = [each.child_by_field_name("name") or each for each in declarators]
    bound += [each for each in inside if each.type == "formal_parameters"]
    calls = (each.child_by_field_name("function") for each in inside if each.type == "call_expression")
    words = {_text(each) for each in inside if each.type in ("identifier", "property_identifier")}
    return Statement(
        node.start_byte,
        node.end_byte,
        is_definition,
        defines=frozenset(functions | _names_in([each.child_by_field_name("name") or each for each in at_top])),
        mentions=frozenset(_names_in([node]) - _names_in(bound)),
        calls=frozenset(_text(each) if each and each.type == "identifier" else "" for each in calls),
        uses_console=bool(words & _CONSOLE),
    )


def _names_in(nodes: list[Node]) -> set[str]:
    kinds = ("identifier", "shorthand_property_identifier_pattern")
    return {_text(each) for node in nodes for each in _descendants(node) if each.type in kinds}


def _root(file: TextFile) -> Node:
    return Parser(_GRAMMAR).parse(file.text.encode(errors="replace")).root_node


def _definitions(node: Node) -> Iterator[tuple[str, Node]]:
    field = node.child_by_field_name
    if node.type in (*_DECLARATIONS, *_EXPRESSIONS):
        yield _text(field("name")) or "default", node
    elif node.type in ("variable_declarator", "pair"):
        if (value := field("value")) and value.type in _EXPRESSIONS:
            yield _text(field("name") or field("key")).strip("'\""), value
    elif node.type == "assignment_expression":
        exported, value = _EXPORTS.fullmatch(_text(field("left"))), field("right")
        if exported and value:
            yield from ((exported[1] or name, function) for name, function in _definitions(value))
    elif node.type in ("export_statement", "lexical_declaration", "variable_declaration", "object"):
        for child in node.named_children:
            yield from _definitions(child)
    elif node.type == "expression_statement" and node.named_children[0].type == "assignment_expression":
        yield from _definitions(node.named_children[0])


def _function(name: str, node: Node, documentation: str) -> Function:
    listed, lone = node.child_by_field_name("parameters"), node.child_by_field_name("parameter")
    nodes = [each for each in listed.named_children if each.type != "comment"] if listed else [lone] if lone else []
    documented = {match[2]: match[1] for match in re.finditer(r"@param\s*\{(.+?)\}\s*\[?([\w$]+)", documentation)}
    parameters = []
    for position, each in enumerate(each for each in nodes if each.type != "rest_pattern"):
        pattern = each.child_by_field_name("left") or each
        label = _text(pattern).replace("$", "_") if pattern.type == "identifier" else f"arg{position + 1}"
        hint_text = documented.get(_text(pattern), "")
        try:
            hint = hints.from_jsdoc(hint_text) if hint_text else None
        except hints.UnsupportedHint:
            hint = None
        default = _text(each.child_by_field_name("right")) or None
        parameters.append(Parameter(label, hint, hint_text, default))
    mentions = frozenset(
        _text(each) for each in _descendants(node) if each.type in ("identifier", "property_identifier")
    )
    variadic = any(each.type == "rest_pattern" for each in nodes)
    body = node.child_by_field_name("body")
    is_void = body and body.type == "statement_block" and not _gives_a_value(body)
    return Function(name, tuple(parameters), documentation, mentions, NOTHING if is_void else None, variadic)


def _gives_a_value(node: Node) -> bool:
    if node.type == "yield_expression" or (node.type == "return_statement" and node.named_children):
        return True
    return any(_gives_a_value(each) for each in node.named_children if each.type not in (*_DECLARATIONS, *_EXPRESSIONS))


def _descendants(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (current := pending.pop())
        pending.extend(reversed(current.children))


def _text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def _uncomment(comment: Node) -> str:
    text = _text(comment)
    if text.startswith("//"):
        return text[2:].strip()
    lines = text[2:-2].splitlines()
    starred = all(line.lstrip().startswith("*") for line in lines[1:] if line.strip())
    return "\n".join((line.lstrip().removeprefix("*") if starred else line).strip() for line in lines)
