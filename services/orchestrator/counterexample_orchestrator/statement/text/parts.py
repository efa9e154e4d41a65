"""Parts of the input as resolved syntax trees, and moving between a container and its members."""

import ast
from collections.abc import Callable

from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Characters, Domain, Fixed, Sequences
from counterexample_orchestrator.statement.text.formulas import NotUnderstood

Types = dict[str, Domain]


def domain_of(node: ast.expr, types: Types) -> Domain | None:
    """Returns None for anything but a parameter or a part of one."""
    match node:
        case ast.Name(name):
            return types.get(name)
        case ast.Subscript(whole, ast.Slice()):
            return domain_of(whole, types)
        case ast.Subscript(whole, index):
            outer = container(whole, types)
            if isinstance(outer, Sequences):
                return outer.element
            position = index.value if isinstance(index, ast.Constant) else 0
            if outer and isinstance(position, int) and position < len(outer.items):
                return outer.items[position]
            raise NotUnderstood
    return None


def container(node: ast.expr, types: Types) -> Sequences | Fixed | None:
    domain = domain_of(node, types)
    options = domains.alternatives(domain) if domain else ()
    return next((option for option in options if isinstance(option, Sequences | Fixed)), None)


def member(node: ast.expr, types: Types) -> ast.expr:
    outer = container(node, types)
    if outer is None or outer.container is dict:
        raise NotUnderstood
    return ast.Subscript(node, ast.Name(f"_member{ast.unparse(node).count('[')}"))


def owner(node: ast.expr) -> ast.expr | None:
    """The list of which this is any member."""
    return node.value if isinstance(node, ast.Subscript) and is_index(node.slice) else None


def is_index(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id.startswith("_")


def indices(node: ast.expr) -> list[str]:
    return list(dict.fromkeys(part.id for part in ast.walk(node) if isinstance(part, ast.Name) and is_index(part)))


def numbers(node: ast.expr, types: Types) -> ast.expr:
    if domain_of(node, types) is None:
        return node
    return down_to(node, types, lambda domain: any(map(domains.is_numeric, domains.alternatives(domain))))


def texts(node: ast.expr, types: Types) -> ast.expr:
    return down_to(node, types, domains.is_text)


def characters(node: ast.expr, types: Types) -> ast.expr:
    return down_to(node, types, lambda domain: isinstance(domain, Characters))


def cells(node: ast.expr, types: Types) -> ast.expr:
    """The numbers, or the whole strings, at the bottom."""
    return down_to(node, types, lambda domain: domains.is_text(domain) or not isinstance(domain, Sequences | Fixed))


def holds_text(node: ast.expr, types: Types) -> bool:
    domain = domain_of(node, types)
    return domain is not None and isinstance(domains.nesting(domain)[-1], Characters)


def down_to(node: ast.expr, types: Types, fits: Callable[[Domain], bool]) -> ast.expr:
    domain = domain_of(node, types)
    return node if domain and fits(domain) else down_to(member(node, types), types, fits)
