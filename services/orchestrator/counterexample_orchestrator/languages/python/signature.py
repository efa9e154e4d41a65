"""Python's functions, by its own parser."""

import ast
import re
import textwrap
import warnings
from itertools import accumulate

from counterexample.errors import InvalidInput
from counterexample.python_syntax import parse_module
from counterexample_orchestrator.spec import type_hints
from counterexample_orchestrator.spec.domains import NOTHING, Domain
from counterexample_orchestrator.spec.files import TextFile, plain_spaces_outside_strings
from counterexample_orchestrator.spec.signature import Function, Module, Parameter, Statement

# A stray backslash in the user's docstring is not ours to warn about.
warnings.filterwarnings("ignore", module="<solution>")

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_CONSOLE = {"stdin", "argv", "fileinput", "parse_args", "exit", "quit", "SystemExit", "unittest", "doctest"}


def parse(file: TextFile) -> Module:
    try:
        tree = _tree(file)
    except InvalidInput:
        file = file._replace(text=textwrap.dedent(plain_spaces_outside_strings(file.text)))
        tree = _tree(file)
    aliases: dict[str, str] = {}
    functions: dict[str, Function] = {}
    for statement in tree.body:
        match statement:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                documentation = ast.get_docstring(statement) or ast.get_docstring(tree) or ""
                functions[name] = _function(name, statement, documentation, aliases)
            case ast.Assign([ast.Name(name)], ast.Lambda() as function):
                functions[name] = _function(name, function, ast.get_docstring(tree) or "", aliases)
            case ast.Assign([ast.Name(name)], ast.Name(other)) if other in functions:
                functions[name] = functions[other]._replace(name=name, mentions=frozenset({other}))
            case ast.Assign([ast.Name(name)], ast.Subscript() | ast.Name() as hint):
                aliases[name] = ast.unparse(hint)
    line_starts = [0, *accumulate(len(line) + 1 for line in file.text.encode(errors="replace").split(b"\n"))]
    statements = tuple(_statement(each, line_starts) for each in tree.body)
    classes = tuple(_class(each, aliases) for each in tree.body if isinstance(each, ast.ClassDef))
    is_program = any(each.uses_console for each in statements) and any(
        each.calls and not each.is_definition for each in statements
    )
    return Module(file, functions, statements, bool(classes), classes=classes, is_program=is_program)


def _class(node: ast.ClassDef, aliases: dict[str, str]) -> Function:
    methods = {}
    for each in (statement for statement in node.body if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef)):
        method = _function(each.name, each, ast.get_docstring(each) or ast.get_docstring(node) or "", aliases)
        is_static = "staticmethod" in map(ast.unparse, each.decorator_list)
        attributes = {inner.attr for inner in ast.walk(each) if isinstance(inner, ast.Attribute)}
        methods[each.name] = method._replace(
            owner=node.name, parameters=method.parameters[not is_static :], mentions=method.mentions | attributes
        )
    return Function(
        node.name,
        methods["__init__"].parameters if "__init__" in methods else (),
        ast.get_docstring(node) or "",
        frozenset(name for each in methods.values() for name in each.mentions),
        methods=tuple(each for name, each in methods.items() if not name.startswith("_")),
    )


def _gives_a_value(node: ast.AST) -> bool:
    if isinstance(node, ast.Yield | ast.YieldFrom) or (isinstance(node, ast.Return) and node.value):
        return True
    return any(_gives_a_value(child) for child in ast.iter_child_nodes(node) if not isinstance(child, _DEFINITIONS))


def _statement(node: ast.stmt, line_starts: list[int]) -> Statement:
    inside = list(ast.walk(node))
    names = [each for each in inside if isinstance(each, ast.Name)]
    stored = {name.id for name in names if not isinstance(name.ctx, ast.Load)}
    mentions = {name.id for name in names} - stored
    called = [each for each in inside if isinstance(each, ast.Call)]
    # An index counts as a call, since `sys.argv[1]` can fail too.
    calls = {getattr(function.func, "id", "") for function in called} | {
        "" for each in inside if isinstance(each, ast.Subscript)
    }
    words = mentions | {each.attr for each in inside if isinstance(each, ast.Attribute)}
    opens_stdin = any(
        re.match(r"open\((0|'/dev/stdin')", ast.unparse(function)) for function in called if "open" in calls
    )
    definitions = [each for each in inside if isinstance(each, _DEFINITIONS)]
    return Statement(
        line_starts[node.lineno - 1] + node.col_offset,
        line_starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0),
        is_definition=isinstance(node, _DEFINITIONS) or isinstance(getattr(node, "value", None), ast.Lambda),
        defines=frozenset({node.name} if isinstance(node, _DEFINITIONS) else stored | {d.name for d in definitions}),
        mentions=frozenset(mentions),
        calls=frozenset(calls),
        uses_console=bool(words & _CONSOLE or "input" in calls or opens_stdin),
    )


def _tree(file: TextFile) -> ast.Module:
    try:
        tree = parse_module(file.text, "<solution>")
        compile(tree, "<solution>", "exec", dont_inherit=True)  # some errors, a stray `return` for one, come only now
    except SyntaxError as error:
        place = f", line {error.lineno}" if error.lineno else ""
        raise InvalidInput(f"{file.name}{place}: syntax error: {error.msg}") from None
    except (RecursionError, MemoryError):
        raise InvalidInput(f"{file.name} is nested too deeply to parse") from None
    return tree


def _function(
    name: str, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, documentation: str, aliases: dict[str, str]
) -> Function:
    def read(hint: str) -> Domain | None:
        try:
            return type_hints.from_python(hint, aliases) if hint else None
        except type_hints.UnsupportedHint:
            return None

    positional = [*node.args.posonlyargs, *node.args.args]
    defaults = [*[None] * (len(positional) - len(node.args.defaults)), *map(ast.unparse, node.args.defaults)]
    parameters = []
    for argument, default in zip(positional, defaults, strict=True):
        documented = re.search(rf":type {argument.arg}:(.*)", documentation)
        hint = ast.unparse(argument.annotation) if argument.annotation else documented[1].strip() if documented else ""
        parameters.append(Parameter(argument.arg, read(hint), hint, default))
    keyword_only = zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)
    needed = [argument.arg for argument, default in keyword_only if default is None]
    returns = "" if isinstance(node, ast.Lambda) or not node.returns else ast.unparse(node.returns)
    is_void = not (returns or isinstance(node, ast.Lambda) or _gives_a_value(node))
    return Function(
        name,
        tuple(parameters),
        documentation,
        frozenset(each.id for each in ast.walk(node) if isinstance(each, ast.Name)),
        returns=NOTHING if is_void else read(returns),
        returns_text=returns,
        variadic=node.args.vararg is not None,
        obstacle=f"its keyword-only parameter {needed[0]} has no default" if needed else "",
    )
