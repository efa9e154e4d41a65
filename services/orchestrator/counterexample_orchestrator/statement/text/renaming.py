"""The statement says `nums` where the code says `v`. It is read in its own names, which are changed at the end."""

import ast
import keyword
import re
from collections.abc import Sequence

from counterexample.python_syntax import parse_expression
from counterexample_orchestrator.languages.choice import spelling
from counterexample_orchestrator.statement.text.quantifiers import tidy
from counterexample_orchestrator.statement.text.typography import QUOTED

_INPUT = re.compile(r"\bInput\b[*_: \t]{0,8}\s{0,4}`?(\w{1,80} ?=(?s:.{0,3000}?))\bOutput\b")
_MOST_TRIES = 20


def statement_names(statement: str, parameters: Sequence[str], formulas: str) -> list[str]:
    """For each parameter, the name at its position in an example's input."""
    for at, _ in zip(re.finditer(r"\bInput\b", statement), range(_MOST_TRIES), strict=False):
        block = _INPUT.match(statement, at.start())
        given = re.findall(r"\b([A-Za-z_]\w*+)`? ?=(?!=)", re.sub(QUOTED, "", block[1])) if block else []
        if len(given) != len(parameters):
            continue
        if sorted(map(spelling, given)) == sorted(map(spelling, parameters)):
            break
        used = set(re.findall(r"\w+", formulas))
        names = [
            own if keyword.iskeyword(name) or (own in used and name not in used and own not in given) else name
            for name, own in zip(given, parameters, strict=True)
        ]
        if len(set(names)) == len(names):
            return names
    return list(parameters)


def rename(expression: str, names: dict[str, str]) -> str:
    if all(old == new for old, new in names.items()):
        return expression
    try:
        tree = parse_expression(expression)
    except SyntaxError:
        return expression
    functions = {id(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
    # A loop's variable must not capture a parameter.
    changes = {new: f"{new}__" for new in names.values()} | names
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and id(node) not in functions:
            node.id = changes.get(node.id, node.id)
    return tidy(ast.unparse(tree))
