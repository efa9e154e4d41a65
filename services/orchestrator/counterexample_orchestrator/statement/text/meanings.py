"""What a matched phrase means: its slots are read, and put into the meaning that the table gives."""

import ast
import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial

from counterexample.python_syntax import parse_expression
from counterexample_orchestrator.spec import domains, literals
from counterexample_orchestrator.spec.values import Value
from counterexample_orchestrator.statement.text import alphabets, formulas, idioms, parts, phrases, subjects
from counterexample_orchestrator.statement.text.context import Context
from counterexample_orchestrator.statement.text.formulas import NotUnderstood, call
from counterexample_orchestrator.statement.text.typography import split_outside_brackets

_NUMERALS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_REPEATS = {"once": 1, "twice": 2, "single": 1, "first": 1, "second": 2, "third": 3, "fourth": 4}


def read(meaning: str, found: re.Match[str], subject: ast.expr | None, context: Context) -> list[str]:
    """Takes the first alternative that fits the types and the examples, or else the first that fits the types."""
    slots = {name: _slot(name, text, context) for name, text in found.groupdict().items() if text is not None}
    slots |= {"x": [subject]} if subject else {}
    return context.best(partial(_read_as, alternative, slots, context) for alternative in meaning.split(" | "))


def relate(meaning: str, subject: ast.expr, other: ast.expr, context: Context) -> list[str]:
    return _read_as(meaning, {"x": [subject], "y": [other]}, context)


def amount(text: str, context: Context) -> ast.expr:
    word = text.lower()
    if word in _NUMERALS or word in _REPEATS:
        return ast.Constant(_REPEATS.get(word) or _NUMERALS.index(word))
    if text.isalpha() and len(text) > 2 and not context.symbols.knows(text):
        raise NotUnderstood
    resolved = context.symbols.resolve(formulas.term(text))[0]
    if parts.container(resolved, context.types):
        raise NotUnderstood
    return resolved


def _slot(name: str, text: str, context: Context) -> list[ast.expr]:
    match name:
        case "x" | "y":
            return subjects.read(text, context.symbols)
        case "word" | "ending" if not context.symbols.knows(text):
            return [ast.Constant(text)]
        case "chars":
            return [parse_expression(alphabets.read(text))]
        case "value" | "values":
            return [ast.List(list(map(ast.Constant, _values(text))))]
        case "formula":
            return [formulas.all_of([context.symbols.resolve(claim)[0] for claim in formulas.claims(text)])]
        case "methods":
            words = re.findall(r"\w+", text)
            if any(word not in context.methods and word not in ("and", "or") for word in words):
                raise NotUnderstood
            return [ast.List([ast.Constant(word) for word in words if word in context.methods])]
    return [amount(text, context)]


def _values(text: str) -> Iterator[Value]:
    listed = re.sub(r"^[\[{](.*)[\]}]$", r"\1", text) if len(text) > 2 else text
    if text.startswith("[") and len(listed.split(",")) == 2 and not re.search("['\"]", listed):
        raise NotUnderstood  # "In [0, 9]" is a range.
    for piece in re.split(r",? (?:or|and) ?|, ?(?=\S)", listed) if len(text) > 3 or text[1:2] == "," else [listed]:
        piece = re.sub(r"(?<=[\d'])'?s$", "", piece.strip())
        try:
            yield piece if len(piece) == 1 and not piece.isdigit() else literals.parse(piece)
        except literals.NotALiteral:
            if not re.fullmatch(r"[A-Z][A-Za-z]+" if piece == listed else r"[A-Za-z]+", piece):
                raise NotUnderstood from None
            yield piece


def _read_as(alternative: str, slots: dict[str, list[ast.expr]], context: Context) -> list[str]:
    return context.expressions(list(_claims(alternative, slots, context)))


def _claims(alternative: str, slots: dict[str, list[ast.expr]], context: Context) -> Iterator[ast.expr]:
    for template in filter(None, split_outside_brackets(alternative, ";")):
        for subject in slots.get("x", [None]):
            for other in slots.get("y", [None]):
                chosen = {name: options[0] for name, options in slots.items()} | {"x": subject, "y": other}
                claim = _Expander(chosen, context).visit(parse_expression(template))
                is_conjunction = isinstance(claim, ast.BoolOp) and isinstance(claim.op, ast.And)
                yield from [] if template.startswith("needs(") else claim.values if is_conjunction else [claim]


class _Expander(ast.NodeTransformer):
    """Puts the slots in, and replaces each call of a helper below by its result."""

    def __init__(self, slots: dict[str, ast.expr | None], context: Context) -> None:
        self._slots = slots
        self._context = context

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return deepcopy(self._slots.get(node.id) or node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = getattr(node.func, "id", "")
        if name not in _ON_PARTS and name not in _IN_CONTEXT:
            return self.generic_visit(node)
        arguments = [self.visit(argument) for argument in node.args]
        if name in _ON_PARTS:
            return _ON_PARTS[name](arguments[0], self._context.types)
        return _IN_CONTEXT[name](self._context, *arguments)


def _checked(fits: Callable[[domains.Domain], bool]) -> Callable[[ast.expr, parts.Types], ast.expr]:
    def check(node: ast.expr, types: parts.Types) -> ast.expr:
        if not fits(parts.domain_of(node, types) or domains.Integers()):
            raise NotUnderstood
        return node

    return check


def _is_list(domain: domains.Domain) -> bool:
    return isinstance(domain, domains.Sequences | domains.Fixed) and not domains.is_text(domain)


def _one_of(context: Context, subject: ast.expr, values: ast.List) -> ast.expr:
    cell = subject if _is_character(subject, context) else parts.cells(subject, context.types)
    options = list(map(ast.literal_eval, values.elts))
    if parts.holds_text(cell, context.types):
        options = list(map(str, options))
    elif any(type(option) is str for option in options):
        raise NotUnderstood
    return ast.Compare(cell, [ast.In()], [parse_expression(repr(options))])


def _is_character(node: ast.expr, context: Context) -> bool:
    return isinstance(parts.domain_of(node, context.types), domains.Characters)


def _cell_value(context: Context, subject: ast.expr, value: ast.List) -> ast.expr:
    given = ast.literal_eval(value.elts[0])
    if not parts.holds_text(subject, context.types) and type(given) is str:
        raise NotUnderstood
    return ast.Constant(str(given) if parts.holds_text(subject, context.types) else given)


def _whole(node: ast.expr, types: parts.Types) -> ast.expr:
    """The grid, where a sentence names all its cells or rows."""
    is_cell = not parts.container(node, types) or ast.unparse(node).endswith(("[_each]", "[_j]"))
    while is_cell and (outer := parts.owner(node)):
        node = outer
    if not parts.container(node, types):
        raise NotUnderstood
    return node


def _rows_of(field: ast.expr, _: parts.Types) -> ast.expr:
    if not (isinstance(field, ast.Subscript) and (rows := parts.owner(field.value))):
        raise NotUnderstood
    return rows


def _within(context: Context, item: ast.expr, other: ast.expr) -> ast.expr:
    types = context.types
    whole = idioms.items(other, types)
    if ast.unparse(item).partition("[")[0] == ast.unparse(whole).partition("[")[0]:
        raise NotUnderstood
    member = parts.domain_of(parts.member(whole, types), types)
    item = parts.down_to(item, types, lambda domain: type(domain) is type(member))
    if (own := parts.owner(item)) and isinstance(own, ast.Name) and not domains.has_nodes(types[own.id]):
        return call("is_subset", own, whole)
    return ast.Compare(item, [ast.In()], [whole])


def _edges(context: Context, subject: ast.expr | None = None) -> ast.expr:
    """An adjacency list is no list of edges."""
    known = [
        name
        for name in subjects.edge_lists(context.symbols)
        if not any(map(domains.is_numeric, domains.nesting(context.types[name])[:2]))
    ]
    if subject is None and len(known) == 1:
        return ast.Name(known[0])
    if isinstance(subject, ast.Name) and (subject.id in known or subject.id in context.symbols.widths):
        return subject
    raise NotUnderstood


def _node_count(context: Context) -> ast.expr:
    scalars = [name for name, domain in context.types.items() if isinstance(domain, domains.Integers)]
    for name in ("n", "N", "V", *scalars):
        if context.symbols.knows(name) and re.match(r"(?i)v$|n(?:$|um|ode)", name):
            return amount(name, context)
    raise NotUnderstood


def _first_label(context: Context, edges: ast.expr) -> ast.expr:
    name = ast.unparse(edges)
    fields = [field for field, owners in context.symbols.fields.items() if owners.get(name) == 0 and field]
    starts = "|".join([*(rf"{field}(?:_?i)?\b" for field in fields), rf"{name}\["])
    said = re.search(rf"(?i)\b([01]) ?<= ?(?:{starts})", context.statement)
    said = said or re.search(r"(?i)\b([01]) (?:to|through) n\b", context.statement)
    has_examples = not context.examples_allow(f"len({name}) < 0")
    shows_no_zero = has_examples and context.examples_allow(f"all(min(x[0], x[1]) >= 1 for x in {name})")
    return ast.Constant(int(said[1]) if said else int(shows_no_zero))


def _is_directed(context: Context) -> bool:
    is_undirected = context.says(r"\b(?:undirected|bi-?directional(?:ly)?|two-way|both directions)\b")
    return not is_undirected and context.says(r"\b(?:directed|one-way|unidirectional|DAG)\b")


def _when(holds: Callable[[Context], bool]) -> Callable[[Context, ast.expr], ast.expr]:
    def check(context: Context, node: ast.expr) -> ast.expr:
        if not holds(context):
            raise NotUnderstood
        return node

    return check


def _infix(context: Context, text: ast.expr) -> ast.expr:
    """The usual syntax stands for the statement's own only if an example has an operator outside any parentheses."""
    has_none = f"all(sign not in '+-*/&|' for sign in {ast.unparse(text)}.split('(')[0])"
    if parts.indices(text) or context.examples_allow(has_none):
        raise NotUnderstood
    return text


def _field(context: Context, rows: ast.expr, field: ast.expr) -> ast.expr:
    if not ast.unparse(field).startswith(f"{ast.unparse(rows)}[_"):
        raise NotUnderstood
    return field


def _methods(context: Context, role: str) -> list[str]:
    return [name for name in context.methods if phrases.word(role).match(name)]


def _precondition(function: str, adding: str, removing: str) -> Callable[[Context, ast.List], ast.expr]:
    def build(context: Context, named: ast.List) -> ast.expr:
        adders, removers = _methods(context, adding), _methods(context, removing)
        if not adders or set(_methods(context, "removes")) - set(removers):
            raise NotUnderstood
        readers = [name for name in ast.literal_eval(named) if name not in removers]
        if function == "uses_added_keys" and not all(context.methods[name] for name in (*adders, *removers, *readers)):
            raise NotUnderstood
        return parse_expression(f"{function}(calls, {adders}, {removers}, {readers})")

    return build


def _timestamps(context: Context) -> ast.expr:
    positions = [
        (method, at)
        for method, names in context.methods.items()
        for at, name in enumerate(names, 1)
        if re.fullmatch(r"(?i)t|time|timestamp|currentTime", name)
    ]
    if not positions:
        raise NotUnderstood
    return parse_expression(repr(positions))


def _has_query(context: Context, kind: ast.expr) -> ast.expr:
    """The kind is a row's first field, whether or not the rows are alike."""
    rows = [name for name in context.types if name == "queries"] or list(context.symbols.widths)
    if len(rows) != 1:
        raise NotUnderstood
    return parse_expression(f"{ast.unparse(kind)} in [query[0] for query in {rows[0]}]")


def _only_integers(context: Context) -> ast.expr:
    if any(map(domains.has_floats, context.types.values())):
        raise NotUnderstood
    return ast.Constant(True)


_ON_PARTS: dict[str, Callable[[ast.expr, parts.Types], ast.expr]] = {
    "number": parts.numbers,
    "text": parts.texts,
    "char": parts.characters,
    "cell": parts.cells,
    "member": parts.member,
    "items": idioms.items,
    "letters": lambda word, _: ast.Constant(len(ast.literal_eval(word))),
    "whole": _whole,
    "rows_of": _rows_of,
    "distinct": idioms.distinct,
    "ascending": idioms.ascending,
    "descending": lambda node, types: idioms.ascending(node, types, "is_descending"),
    "a_list": _checked(_is_list),
    "a_string": _checked(domains.is_text),
    "an_integer": _checked(lambda domain: isinstance(domain, domains.Integers)),
    "a_float": _checked(lambda domain: isinstance(domain, domains.Floats)),
    "a_binary_tree": _checked(domains.is_tree),
    "nodes": _checked(domains.has_nodes),
    "flat": _checked(lambda domain: len(domains.nesting(domain)) == 2),
    "a_grid": _checked(lambda domain: len(domains.nesting(domain)) > 2),
    "a_flat_list": _checked(
        lambda domain: len(domains.nesting(domain)) == 2 and domains.is_numeric(domains.nesting(domain)[1])
    ),
}
_IN_CONTEXT: dict[str, Callable[..., ast.expr]] = {
    "one_of": _one_of,
    "covering": lambda context, member, first, last: idioms.covering(member, first, last, context.types),
    "cell_value": _cell_value,
    "within": _within,
    "field": _field,
    "edges": _edges,
    "node_count": _node_count,
    "first_label": _first_label,
    "is_directed": lambda context: ast.Constant(_is_directed(context)),
    "directed": _when(lambda context: not context.says(r"\b(?:undirected|bi-?directional|two-way)\b")),
    "undirected": _when(lambda context: not _is_directed(context)),
    "strict_tree": _when(lambda context: not context.says(r"with duplicates|than or equal to the node's|may \w+ dup")),
    "infix": _infix,
    "in_a_class": _when(lambda context: bool(context.methods)),
    "holds_items": _precondition("never_underflows", "pushes", "pops"),
    "holds_key": _precondition("uses_added_keys", "counts_up", "counts_down"),
    "timestamps": _timestamps,
    "only_integers": _only_integers,
    "the_grid": lambda context: subjects.read("the grid", context.symbols)[0],
    "has_query": _has_query,
}
