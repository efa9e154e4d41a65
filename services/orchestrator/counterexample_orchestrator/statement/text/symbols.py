"""What the names in a statement stand for: parameters, sizes such as n, and the fields of a row.

A resolved formula names only parameters and free indices. An index is `_` and its name, and counts from 0.
"""

import ast
import re
from collections.abc import Iterator, Mapping
from copy import deepcopy

from counterexample.python_syntax import parse_expression
from counterexample_orchestrator.languages.choice import spelling
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Domain, Sequences
from counterexample_orchestrator.statement.text.formulas import NotUnderstood

# The index in a size that all rows share, as in `len(grid[_any])`.
ANY_ROW = "_any"

_NODE = re.compile(r"(?:tree|list)?node", re.I)
_ANSWER = re.compile(r"ans\w*|res(?:ult)?|output", re.I)


class Symbols:
    def __init__(
        self, types: dict[str, Domain], *, first_indices: Mapping[str, int] | None = None, may_guess: bool = True
    ) -> None:
        """`first_indices` is for a program, whose statement counts from 1 unless that gives a list another start."""
        self.types = types
        self.first_indices = first_indices
        self.sizes: dict[str, str] = {}
        # For each field, the lists whose rows have it, and where.
        self.fields: dict[str, dict[str, int]] = {}
        # The same for a list that is one row, as in `target = [x, y]`.
        self.parts: dict[str, str] = {}
        # Each word of a sentence that describes one list, with that list.
        self.nouns: set[tuple[str, str]] = set()
        self.widths: dict[str, int] = {}
        # Parameters that the statement calls by their own names, so that no other name is taken for them.
        self.named: set[str] = set()
        # A function's statement that says "1-indexed" may or may not mean its `a[1]` so.
        self.has_unclear_indices = False
        self._may_guess = may_guess and first_indices is None

    def key(self, name: str) -> str:
        """A program's statement tells `a` from `A`. A function's may spell `numRows` as `num_rows`."""
        return spelling(name) if self.first_indices is None else name.replace("_", "")

    def exact(self, name: str) -> str | None:
        if name in self.types:
            return name
        # A contest often calls the list of the a_i "A".
        is_a_list = name.isupper() and isinstance(self.types.get(name.lower()), Sequences) and name not in self.fields
        for key in (self.key, spelling) if self.first_indices is None or len(name) > 1 or is_a_list else (self.key,):
            if len(alike := [known for known in self.types if key(known) == key(name)]) == 1:
                return alike[0]
        return None

    def knows(self, name: str) -> bool:
        return bool(self.exact(name) or name in self.sizes or self.key(name) in self.fields.keys() | self.parts.keys())

    def add_fields(self, owner: str, names: list[str], index: str = "") -> None:
        self.widths[owner] = len(names)
        for position, name in enumerate(names):
            self.add_field(name, owner, position, index)

    def add_field(self, name: str, owner: str, position: int, index: str) -> None:
        for key in (self.key(name), self.key(name).removesuffix(index)):
            self.fields.setdefault(key, {}).setdefault(owner, position)

    def resolve(self, node: ast.expr) -> list[ast.expr]:
        """Returns one reading for each list that the formula may be about. Raises NotUnderstood."""
        first = _Resolver(self, node, None)
        readings = [first.resolved()]
        shared = [owner for owner in next(iter(first.choices), []) if all(owner in others for others in first.choices)]
        return [_Resolver(self, node, owner).resolved() for owner in shared] or readings

    def guess(self, name: str, is_sequence: bool) -> str | None:
        """The statement need not call a parameter what the code calls it."""
        if not self._may_guess or _ANSWER.fullmatch(name):
            return None
        free = [known for known in self.types if known not in self.named]
        alike = [known for known in free if len(name) > 1 and spelling(known).startswith(spelling(name))]
        of_its_kind = [known for known in self.types if isinstance(self.types[known], Sequences) == is_sequence]
        fitting = alike or (of_its_kind if is_sequence or len(self.types) == 1 else [])
        is_only_list = is_sequence and len(self.types) == 1 and len(name) > 2
        return fitting[0] if len(fitting) == 1 and (fitting[0] in free or is_only_list) else None


class _Resolver:
    def __init__(self, symbols: Symbols, formula: ast.expr, owner: str | None) -> None:
        # For each name that several lists have, those lists.
        self.choices: list[list[str]] = []
        self._symbols = symbols
        self._formula = formula
        self._owner = owner
        self._starts: dict[str, int] = {}
        self._bare: list[ast.BinOp] = []

    def resolved(self) -> ast.expr:
        result = self._term(deepcopy(self._formula))
        for position in self._bare:
            assert isinstance(position.left, ast.Name)
            if position.left.id not in self._starts:
                raise NotUnderstood
            position.right = ast.Constant(self._starts[position.left.id])
        return result

    def _term(self, node: ast.expr, is_sequence: bool = False) -> ast.expr:
        match node:
            case ast.Name() | ast.Subscript():
                return self._path(node, is_sequence)
            case ast.Call(ast.Name(function), arguments):
                is_whole = len(arguments) == 1 and function in ("len", "sum")
                node.args = [self._term(argument, is_whole) for argument in arguments]
            case _:
                for field, value in ast.iter_fields(node):
                    if isinstance(value, ast.expr):
                        setattr(node, field, self._term(value))
                    elif isinstance(value, list) and field != "ops":
                        setattr(node, field, list(map(self._term, value)))
        return node

    def _path(self, node: ast.expr, is_sequence: bool) -> ast.expr:
        indices: list[ast.expr] = []
        while isinstance(node, ast.Subscript):
            indices.insert(0, node.slice)
            node = node.value
        if not isinstance(node, ast.Name):
            raise NotUnderstood
        for name, subscripts in self._splittings(node.id):
            if found := self._known(name, [*subscripts, *indices], is_subscript=bool(subscripts)):
                return found
        return self._unknown(node.id, indices, is_sequence)

    def _splittings(self, name: str) -> Iterator[tuple[str, list[ast.expr]]]:
        """`a_i` and `ai` are members of `a`, unless something has that very name."""
        is_field = self._symbols.key(name) in self._symbols.fields and name not in self._symbols.types
        if not (is_field and name[-1] in "ijk" and self._symbols.key(name[:-1]) in self._symbols.fields):
            yield name, []
        for pattern in (
            r"(\w+?)_([a-z](?:_prime)?|[A-Z]|\d+)",
            r"(\w+?)_?([i-k])([j-l])",
            r"(\w+)([ijk])",
            r"(\w)(\d)",
        ):
            if found := re.fullmatch(pattern, name):
                owner, *indices = found.groups()
                yield owner, [ast.Constant(int(index)) if index.isdigit() else ast.Name(index) for index in indices]

    def _known(self, name: str, indices: list[ast.expr], is_subscript: bool) -> ast.expr | None:
        symbols = self._symbols
        key, parameter = symbols.key(name), symbols.exact(name)
        is_list = isinstance(symbols.types.get(parameter or ""), Sequences | domains.Fixed)
        is_own = name in symbols.types and symbols.first_indices is None and (is_list or not indices)
        if key in symbols.fields and not is_own:
            places = symbols.fields[key]
            self.choices.append(list(places))
            owner = self._owner if self._owner in places else next(iter(places))
            # Where a row has `h_1 h_2`, those are not the h of the first two rows.
            is_in_the_row = is_list and not domains.is_text(symbols.types[parameter or ""]) and len(indices) == 1
            if is_in_the_row and symbols.first_indices is not None and isinstance(indices[0], ast.Constant):
                indices = [ast.Name("i"), *indices]
            row = self._indexed(ast.Name(owner), name, indices[:1] or [ast.Name("i")], is_subscript)
            return self._indexed(ast.Subscript(row, ast.Constant(places[owner])), "", indices[1:], is_subscript)
        if not indices and not is_own and (text := symbols.sizes.get(name) or symbols.parts.get(key)):
            return parse_expression(text)
        if not parameter or (name in ("i", "j") and name not in symbols.types):
            return None
        depth = len(domains.nesting(symbols.types[parameter])) - 1
        # In a program's statement, the index of a test case or a query selects nothing within it.
        if symbols.first_indices is not None and len(indices) > depth and self._is_free(indices[0]):
            indices = indices[1:]
        if indices and not is_list:
            return None
        return self._indexed(ast.Name(parameter), name, indices, is_subscript)

    def _unknown(self, name: str, indices: list[ast.expr], is_sequence: bool) -> ast.expr:
        symbols = self._symbols
        if not indices and re.fullmatch(r"[ijk](?:_prime)?|each", name):
            self._bare.append(ast.BinOp(ast.Name(f"_{name}"), ast.Add(), ast.Constant(0)))
            return self._bare[-1]
        if _NODE.fullmatch(name) and indices and (trees := self._node_values()):
            self.choices.append(list(trees))
            return parse_expression(trees.get(self._owner or "") or next(iter(trees.values())))
        if not indices and len(name) > 2 and (size := symbols.sizes.get(f"{name}s")):  # `row` for `rows`
            return parse_expression(size)
        if not indices and len(name) == 2 and all(map(self._is_scalar, name)):
            # A flattened x^n looks like a product.
            is_power = isinstance(symbols.types.get(name[0]), domains.Floats)
            left, right = (self._path(ast.Name(letter), False) for letter in name)
            return ast.BinOp(left, ast.Pow() if is_power else ast.Mult(), right)
        owner, _, index = name.rpartition("_")
        if owner and index in ("i", "j") and (guess := symbols.guess(owner, True)):
            return self._indexed(ast.Name(guess), owner, [ast.Name(index), *indices], True)
        if guess := symbols.guess(name, is_sequence or bool(indices)):
            return self._indexed(ast.Name(guess), name, indices, False)
        raise NotUnderstood

    def _indexed(self, owner: ast.expr, name: str, indices: list[ast.expr], is_subscript: bool) -> ast.expr:
        firsts = self._symbols.first_indices
        start = int(is_subscript) if firsts is None else firsts.get(name, firsts.get("", 1))
        for index in indices:
            owner = ast.Subscript(owner, self._index(index, start, isinstance(owner, ast.Name)))
        return owner

    def _index(self, index: ast.expr, start: int, is_outermost: bool = False) -> ast.expr:
        match index:
            case ast.Name(name) if self._is_free(index):
                self._starts.setdefault(f"_{name}", start)
                return ast.Name(f"_{name}")
            case ast.BinOp(left, ast.Add() | ast.Sub() as sign, ast.Constant() as offset) if self._is_free(left):
                return ast.BinOp(self._index(left, start), sign, offset)
            case ast.Constant(int(position)) if position >= start and not (
                is_outermost and self._symbols.has_unclear_indices
            ):
                return ast.Constant(position - start)
            case ast.Constant():
                raise NotUnderstood
        return ast.BinOp(self._term(index), ast.Sub(), ast.Constant(start)) if start else self._term(index)

    def _is_free(self, index: ast.expr) -> bool:
        name = index.id if isinstance(index, ast.Name) else ""
        is_known = name in self._symbols.types or name in self._symbols.sizes or name in ("n", "N")
        return name in ("i", "j", "each") or (bool(re.fullmatch(r"[a-z](?:_prime)?|row|col", name)) and not is_known)

    def _is_scalar(self, name: str) -> bool:
        symbols = self._symbols
        return name in symbols.sizes or domains.is_numeric(symbols.types.get(symbols.exact(name) or ""))

    def _node_values(self) -> dict[str, str]:
        return {
            name: name + "".join(f"[_member{depth}]" for depth in range(len(domains.nesting(domain)) - 1))
            for name, domain in self._symbols.types.items()
            if domains.has_nodes(domain)
        }
