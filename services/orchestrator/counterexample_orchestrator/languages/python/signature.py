"""Python's functions, by its own parser."""

import ast
import re
import textwrap
import warnings
from itertools import accumulate

from counterexample.errors import InvalidInput
from counterexample.python_syntax import parse_module
from counterexample_orchestrator.spec import type_hints
from counterexample_orchestrator.spec.domains import NOTHING
from counterexample_orchestrator.spec.files import TextFile, plain_spaces_outside_strings
from counterexample_orchestrator.spec.signature import Function, Module, Parameter, Statement, class_of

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
    statements = tuple(_statement(statement, line_starts) for statement in tree.body)
    classes = tuple(_class(statement, aliases) for statement in tree.body if isinstance(statement, ast.ClassDef))
    is_program = any(statement.uses_console for statement in statements) and any(
        statement.calls and not statement.is_definition for statement in statements
    )
    return Module(file, functions, statements, classes=classes, is_program=is_program)


def _class(node: ast.ClassDef, aliases: dict[str, str]) -> Function:
    methods = {}
    for member in (
        statement for statement in node.body if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef)
    ):
        method = _function(member.name, member, ast.get_docstring(member) or ast.get_docstring(node) or "", aliases)
        is_static = "staticmethod" in map(ast.unparse, member.decorator_list)
        attributes = {inner.attr for inner in ast.walk(member) if isinstance(inner, ast.Attribute)}
        methods[member.name] = method._replace(
            owner=node.name, parameters=method.parameters[not is_static :], mentions=method.mentions | attributes
        )
    public = (method for name, method in methods.items() if not name.startswith("_"))
    mentions = frozenset(name for method in methods.values() for name in method.mentions)
    found = class_of(node.name, methods.get("__init__"), public, ast.get_docstring(node) or "")
    return found._replace(mentions=mentions)


def _gives_a_value(node: ast.AST) -> bool:
    if isinstance(node, ast.Yield | ast.YieldFrom) or (isinstance(node, ast.Return) and node.value):
        return True
    return any(_gives_a_value(child) for child in ast.iter_child_nodes(node) if not isinstance(child, _DEFINITIONS))


def _statement(node: ast.stmt, line_starts: list[int]) -> Statement:
    inside = list(ast.walk(node))
    names = [inner for inner in inside if isinstance(inner, ast.Name)]
    stored = {name.id for name in names if not isinstance(name.ctx, ast.Load)}
    mentions = {name.id for name in names} - stored
    called = [inner for inner in inside if isinstance(inner, ast.Call)]
    # An index counts as a call, since `sys.argv[1]` can fail too.
    calls = {getattr(function.func, "id", "") for function in called} | {
        "" for inner in inside if isinstance(inner, ast.Subscript)
    }
    words = mentions | {inner.attr for inner in inside if isinstance(inner, ast.Attribute)}
    opens_stdin = any(
        re.match(r"open\((0|'/dev/stdin')", ast.unparse(function)) for function in called if "open" in calls
    )
    renamings = (inner.value for inner in inside if isinstance(inner, ast.Assign))
    renames_input = not isinstance(node, _DEFINITIONS) and "input" in (getattr(name, "id", "") for name in renamings)
    definitions = [inner for inner in inside if isinstance(inner, _DEFINITIONS)]
    return Statement(
        line_starts[node.lineno - 1] + node.col_offset,
        line_starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0),
        is_definition=isinstance(node, _DEFINITIONS) or isinstance(getattr(node, "value", None), ast.Lambda),
        defines=frozenset({node.name} if isinstance(node, _DEFINITIONS) else stored | {d.name for d in definitions}),
        mentions=frozenset(mentions),
        calls=frozenset(calls),
        uses_console=bool(words & _CONSOLE or "input" in calls or renames_input or opens_stdin),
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
    positional = [*node.args.posonlyargs, *node.args.args]
    defaults = [*[None] * (len(positional) - len(node.args.defaults)), *map(ast.unparse, node.args.defaults)]
    parameters = []
    for argument, default in zip(positional, defaults, strict=True):
        documented = re.search(rf":type {argument.arg}:(.*)", documentation)
        hint = ast.unparse(argument.annotation) if argument.annotation else documented[1].strip() if documented else ""
        parameters.append(Parameter(argument.arg, type_hints.if_known(hint, aliases), hint, default))
    keyword_only = zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)
    needed = [argument.arg for argument, default in keyword_only if default is None]
    returns = "" if isinstance(node, ast.Lambda) or not node.returns else ast.unparse(node.returns)
    is_void = not (returns or isinstance(node, ast.Lambda) or _gives_a_value(node))
    return Function(
        name,
        tuple(parameters),
        documentation,
        frozenset(inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)),
        returns=NOTHING if is_void else type_hints.if_known(returns, aliases),
        returns_text=returns,
        variadic=node.args.vararg is not None,
        obstacle=f"its keyword-only parameter {needed[0]} has no default" if needed else "",
    )
