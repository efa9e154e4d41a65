"""A statement speaks of one test case and of one row. This turns what it says into claims about the parameters."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from counterexample_orchestrator.spec import domains, expressions
from counterexample_orchestrator.spec.domains import Domain
from counterexample_orchestrator.spec.rows import Rows
from counterexample_orchestrator.spec.values import Args, Value
from counterexample_orchestrator.statement.stdin import layout
from counterexample_orchestrator.statement.stdin.layout import Block, Repeat
from counterexample_orchestrator.statement.text import query_kinds


class Level(NamedTuple):
    """The whole input, one test case, or one row of one kind."""

    block: Block
    repeat: Repeat | None = None
    outer: "Level | None" = None

    @property
    def own(self) -> dict[str, Domain]:
        return {variable.name: variable.domain for variable in layout.variables(self.block)}

    @property
    def visible(self) -> dict[str, Domain]:
        return (self.outer.visible if self.outer else {}) | self.own

    def each(self, claim: str) -> str:
        """Says it of every one of these in the input."""
        if not (self.repeat and self.outer):
            return claim
        if (tag := layout.tag_of(self.block)) is not None:
            return self.outer.each(Rows(self.repeat.name, tag).each(claim, ["", *self.own]))
        return self.outer.each(f"all({claim} {self.loop})")

    @property
    def loop(self) -> str:
        assert self.repeat
        comma = "," if len(self.own) == 1 and not self.repeat.only_field else ""
        return f"for {', '.join(self.own)}{comma} in {self.repeat.name}"

    def instances(self, args: Args) -> Iterator[dict[str, Value]]:
        """The values of the visible names, for every one of these in the input."""
        if not (self.repeat and self.outer):
            yield dict(zip(self.own, args, strict=True))
            return
        tag, names, is_flat = layout.tag_of(self.block), list(self.own), self.repeat.only_field
        for outside in self.outer.instances(args):
            for row in outside[self.repeat.name]:
                if tag is None or row[0] == tag:
                    yield outside | dict(zip(names, [row] if is_flat else row[tag is not None :], strict=True))


class Scope:
    def __init__(self, block: Block) -> None:
        self.levels = list(_levels(Level(block)))
        self.types: dict[str, Domain] = {}
        for level in self.levels:
            self.types |= {name: domain for name, domain in level.own.items() if name not in self.types}
        for level in self.levels:
            if level.repeat and level.repeat.is_cases:
                self.types.pop(level.repeat.name, None)
        self._everything = {name for level in self.levels for name in level.own}

    @property
    def rows(self) -> dict[str, list[str]]:
        """The fields of each list whose rows are all alike."""
        return {
            level.repeat.name: list(level.own)
            for level in self.levels
            if level.repeat
            and not (level.repeat.is_cases or level.repeat.only_field)
            and layout.tag_of(level.block) is None
        }

    @property
    def kinds_of_query(self) -> set[int | str]:
        return {tag for level in self.levels if (tag := layout.tag_of(level.block)) is not None}

    @property
    def queries_share_fields(self) -> bool:
        fields = {name for names in self.rows.values() for name in names}
        return any(layout.tag_of(level.block) is not None and fields & level.own.keys() for level in self.levels)

    def lift(self, expression: str) -> list[str]:
        """Empty if its names never meet, as do those of two kinds of query."""
        totals, (kinds, tree) = _Totals(self), query_kinds.unmarked(expression)
        tree = totals.visit(tree)
        claim = ast.unparse(tree).replace(" ** ", "**") if totals.found or kinds else expression
        meant = (level for level in self.homes(tree) if not kinds or layout.tag_of(level.block) in (None, *kinds))
        return [level.each(claim) for level in meant]

    def of_one_case(self, expression: str) -> str:
        """Undoes `lift` for a claim about every test case. It is empty for any other claim about their list."""
        (kinds, tree), lists = query_kinds.unmarked(expression), self._everything - self.types.keys()
        expression = ast.unparse(tree) if kinds else expression
        match tree:
            case ast.Call(ast.Name("all"), [ast.GeneratorExp(claim, [ast.comprehension(fields, ast.Name(name), [])])]):
                if name in lists and _free_names(fields) <= self.types.keys():
                    return self.of_one_case(ast.unparse(claim))
        return "" if _free_names(tree) & lists else expression

    def homes(self, tree: ast.expr) -> list[Level]:
        """The outermost levels that see all of its names."""
        mentioned = _free_names(tree) & self._everything
        return [
            level
            for level in self.levels
            if mentioned <= level.visible.keys()
            and not (level.outer and mentioned <= level.outer.visible.keys())
            and all(level.visible[name] == self.types.get(name, level.visible[name]) for name in mentioned)
        ]


def _levels(level: Level) -> Iterator[Level]:
    yield level
    for repeat in layout.variables(level.block):
        if isinstance(repeat, Repeat) and not (repeat.only_field and repeat.only_field.name == repeat.name):
            for body in repeat.bodies:
                yield from _levels(Level(body, repeat, level))


def _free_names(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Name):
        return {node.id}
    if isinstance(node, ast.GeneratorExp | ast.ListComp | ast.SetComp):
        names = _free_names(node.elt)
        for loop in reversed(node.generators):
            names = names.union(*map(_free_names, loop.ifs)) - _free_names(loop.target) | _free_names(loop.iter)
        return names
    return set[str]().union(*map(_free_names, ast.iter_child_nodes(node)))


class _Totals(ast.NodeTransformer):
    """`sum(n)` of a number is its sum over the cases, or the rows, that it belongs to."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.found = False

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Name("sum"), [term], []) if self._is_number(term):
                for level in self._scope.homes(term):
                    if level.repeat and layout.tag_of(level.block) is None:
                        self.found = True
                        return expressions.parse(f"sum({ast.unparse(term)} {level.loop})")
        return self.generic_visit(node)

    def _is_number(self, node: ast.expr) -> bool:
        match node:
            case ast.Name(name):
                return domains.is_numeric(self._scope.types.get(name))
            case ast.BinOp(left, _, right):
                return self._is_number(left) and self._is_number(right)
            case ast.Call(ast.Name("len" | "sum" | "abs" | "max" | "min")) | ast.Constant(int()):
                return True
        return False
