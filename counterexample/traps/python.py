"""Python's calls, by its own parser."""

import ast
import warnings
from collections.abc import Container, Iterator

from counterexample.python_syntax import parse_module
from counterexample.traps.patterns import NO_SHAPES, Call, Shapes, string_shapes

# A stray backslash in the user's docstring is not ours to warn about.
warnings.filterwarnings("ignore", module="<solution>")

_OPERATORS: dict[type[ast.AST], str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**"},
    **{ast.LShift: "<<", ast.RShift: ">>", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.MatMult: "@"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
    **{ast.Is: "is", ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in"},
}
_DISPLAYS = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)
_CONTAINER_TYPES = {"list", "dict", "set", "collections.deque", "collections.defaultdict", "collections.Counter"}
_MOST_STARRED_MODULES = 32  # each is tried for every call


def calls(source: str, wanted: Container[str]) -> Iterator[Call]:
    try:
        nodes = list(ast.walk(parse_module(source, "<solution>")))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    names = _Names(nodes, wanted)
    for node in nodes:
        if isinstance(node, ast.Call):
            if (callee := names.callee(node.func)) in wanted:
                first, second = (*(_shapes(argument, names) for argument in node.args[:2]), NO_SHAPES, NO_SHAPES)[:2]
                receiver = _shapes(node.func.value, names) if isinstance(node.func, ast.Attribute) else NO_SHAPES
                keywords = frozenset(keyword.arg for keyword in node.keywords if keyword.arg)
                yield Call(callee, _end(node.func), len(node.args), first, second, receiver, keywords)
        elif isinstance(node, (ast.BinOp, ast.AugAssign, ast.Compare)):
            for left, operator, right in _operations(node):
                if (callee := _OPERATORS[type(operator)]) in wanted:
                    yield Call(callee, _end(left), 2, _shapes(left, names), _shapes(right, names))


class _Names:
    """Tracks what the file's names stand for.

    One that it binds anywhere is its own everywhere: a miss is the lesser harm.
    """

    def __init__(self, nodes: list[ast.AST], wanted: Container[str]) -> None:
        self._wanted = wanted
        self._own: set[str] = set()
        self._own_methods: set[str] = set()
        self._imported: dict[str, str] = {}
        self._starred_modules: set[str] = set()
        in_classes: set[ast.AST] = set()
        for node in nodes:  # parents come before their children
            match node:
                case ast.Name(name, context):
                    if not isinstance(context, ast.Load):
                        self._own.add(name)
                case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                    (self._own_methods if node in in_classes else self._own).add(name)
                case ast.ClassDef(name):
                    self._own.add(name)
                    in_classes.update(node.body)
                case ast.arg(name) | ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
                    self._own.add(name)
                case ast.Import(aliases):
                    self._imported |= {alias.asname or alias.name: alias.name for alias in aliases}
                case ast.ImportFrom(str(module), [ast.alias("*")], 0):
                    if len(self._starred_modules) < _MOST_STARRED_MODULES:
                        self._starred_modules.add(module)
                case ast.ImportFrom(str(module), aliases, 0):
                    self._imported |= {alias.asname or alias.name: f"{module}.{alias.name}" for alias in aliases}
                case ast.ImportFrom(_, aliases):
                    self._own.update(alias.asname or alias.name for alias in aliases)

    def callee(self, node: ast.expr) -> str:
        """Names what is called as the catalogue does, or returns "" for something of the file's own."""
        match node:
            case ast.Name(name) if name not in self._own:
                starred = (f"{module}.{name}" for module in self._starred_modules)
                full_name = self._imported.get(name) or min(filter(self._wanted.__contains__, starred), default=name)
                return full_name.removeprefix("builtins.")
            case ast.Attribute(ast.Name(owner), name) if owner not in self._own:
                full_name = f"{self._imported.get(owner, owner)}.{name}"
                if owner in self._imported or full_name in self._wanted:
                    return full_name.removeprefix("builtins.")
        return f".{node.attr}" if isinstance(node, ast.Attribute) and node.attr not in self._own_methods else ""


def _operations(node: ast.BinOp | ast.AugAssign | ast.Compare) -> Iterator[tuple[ast.expr, ast.AST, ast.expr]]:
    if isinstance(node, ast.BinOp):
        yield node.left, node.op, node.right
    elif isinstance(node, ast.AugAssign):
        yield node.target, node.op, node.value
    else:
        yield from zip([node.left, *node.comparators], node.ops, node.comparators, strict=False)


def _shapes(node: ast.expr, names: _Names) -> Shapes:
    shapes = {"container"} if _is_container(node, names) else set()
    match node:
        case ast.Constant(str(value)):
            return string_shapes(value)
        case ast.Constant(int(number) | float(number)) if not isinstance(number, bool):
            # Python refuses to print an integer of thousands of digits.
            shapes |= {"number", f"number:{number}"} if number < 1 << 64 else {"number"}
        case ast.Starred():
            shapes.add("spread")
        case ast.Name() | ast.Attribute():
            shapes |= {"variable", f"name:{names.callee(node)}"}
        case ast.Call(function):
            shapes.add(f"call:{names.callee(function)}")
        case ast.BinOp(op=operator):
            shapes.add(f"operator:{_OPERATORS[type(operator)]}")
        case ast.List(items) | ast.Tuple(items):
            if any(not isinstance(item, ast.Starred) for item in items):
                shapes.add("filled")
            if any(_is_container(item, names) for item in items):
                shapes.add("nested")
    return frozenset(shapes)


def _is_container(node: ast.expr, names: _Names) -> bool:
    match node:
        case ast.BinOp(ast.List(), ast.Mult()) | ast.BinOp(_, ast.Mult(), ast.List()):
            return True
        case ast.Call(function):
            return names.callee(function) in _CONTAINER_TYPES
    return isinstance(node, _DISPLAYS)


def _end(node: ast.expr) -> tuple[int, int]:
    """In a chain over several lines, a method's name is where its expression ends."""
    return node.end_lineno or node.lineno, node.end_col_offset or 0
