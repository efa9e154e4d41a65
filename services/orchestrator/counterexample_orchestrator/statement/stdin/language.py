"""Reading the format language of a spec file's `input`. docs/reference/inputs.md describes it."""

import ast
import re
from textwrap import dedent
from typing import NamedTuple, cast

from counterexample.errors import InvalidInput
from counterexample.python_syntax import parse_expression
from counterexample.text_files import plain_spaces
from counterexample_orchestrator.statement.stdin import layout
from counterexample_orchestrator.statement.stdin.layout import ANY, Block, Field, Kind, Line, Repeat

MAX_LINES = 60
MAX_LINE_LENGTH = 200
MAX_NAMES = 40
MAX_DEPTH = 3
BLANK = "(blank)"

_TYPES = ("int", "float", "word", "char", "str", "line")
_FIELD = re.compile(r"([A-Za-z]\w*)((?:\[[^\[\]]*\])*)(?: ?: ?(\w+)(?:\.([1-9])\b)?)?(?:,? |,|$)", re.A)
_REPEAT = re.compile(r"(?:([^:\[\]]+) )?(lines|cases)(?: (?!until )(\w+))?(?: until ([^:]+))? ?:(.*)")
_TAG = re.compile(r"""(?:(0|-?[1-9][0-9]{0,8})|"([^\s"]+)"|'([^\s']+)')(?: |$)""")
_ARITHMETIC = (ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Pow, ast.Name, ast.Load)

# The names so far, and whether each is one integer, which a size may use.
_Known = dict[str, bool]


class _Source(NamedTuple):
    number: int
    indent: int
    text: str

    def error(self, cause: str) -> InvalidInput:
        return InvalidInput(f"line {self.number} of the input format, `{self.text[:60]}`: {cause}")


def parse(text: str) -> Block:
    lines = []
    for number, raw in enumerate(dedent(plain_spaces(text).expandtabs(4)).splitlines(), 1):
        if content := " ".join(re.split(r"(?:^|\s)#", raw, maxsplit=1)[0].split()):
            lines.append(_Source(number, len(raw) - len(raw.lstrip()), content))
            if len(content) > MAX_LINE_LENGTH:
                raise lines[-1].error(f"it has {len(content)} characters; the limit is {MAX_LINE_LENGTH}")
    if len(lines) > MAX_LINES:
        raise InvalidInput(f"the input format has {len(lines)} lines; the limit is {MAX_LINES}")
    block = _block(lines, {}, 0)
    if not 0 < (count := len(list(layout.all_variables(block)))) <= MAX_NAMES:
        raise InvalidInput(f"the input format has {count} names; give it 1 to {MAX_NAMES}, as in `n` and then `a[n]`")
    return block


def _block(lines: list[_Source], known: _Known, depth: int) -> Block:
    parts: list[Line | Repeat] = []
    at = 0
    while at < len(lines):
        line = lines[at]
        end = next((end for end in range(at + 1, len(lines)) if lines[end].indent <= line.indent), len(lines))
        if line.indent != lines[0].indent:
            raise line.error("its indentation matches no line above it")
        if parts and isinstance(parts[-1], Repeat) and parts[-1].times == ANY and not parts[-1].until:
            raise line.error(f"nothing can follow {parts[-1].name}, which runs to the end of the input")
        if heading := _REPEAT.fullmatch(line.text):
            parts.append(_repeat(heading, line, lines[at + 1 : end], known, depth))
        elif end > at + 1:
            raise lines[at + 1].error("only the lines under `t cases:` or `q lines queries:` are indented")
        else:
            parts.append(Line() if line.text == BLANK else _line(line.text, line, known))
        if depth and isinstance(last := parts[-1], Repeat) and last.times == ANY and not last.until:
            raise line.error("within a case, lines need a count or `until`")
        at = end
    return tuple(parts)


def _repeat(heading: re.Match[str], line: _Source, below: list[_Source], known: _Known, depth: int) -> Repeat:
    count, word, name, until, rest = (group.strip() for group in heading.groups(""))
    if depth >= MAX_DEPTH:
        raise line.error(f"blocks nest at most {MAX_DEPTH} deep")
    if count and until:
        raise line.error("give a count or `until`, not both")
    if bool(rest) == bool(below):
        raise line.error("say what is repeated either after the colon or in indented lines below")
    times = _size(count, line, known)
    bodies: list[Block]
    if word == "cases":
        bodies = [_block(below or [line._replace(text=rest)], dict(known), depth + 1)]
        if not layout.variables(bodies[0]):
            raise line.error("a case needs at least one name")
    else:
        bodies = [(_row(inner, dict(known), bool(below)),) for inner in below or [line._replace(text=rest)]]
        if len({str(layout.tag_of(body)) for body in bodies}) < len(bodies):
            raise line.error("two kinds of line begin with the same token")
    repeat = Repeat(name, times, tuple(bodies), word == "cases", until)
    field = repeat.only_field
    name = name or (field.name if field else "cases" if repeat.is_cases else "rows")
    if not field and any(variable.name == name for body in bodies for variable in layout.all_variables(body)):
        raise line.error(f"the name {name} is used twice")
    _declare(name, False, line, known)
    return repeat._replace(name=name)


def _row(line: _Source, known: _Known, needs_tag: bool) -> Line:
    found = _TAG.match(line.text)
    if needs_tag and not found:
        raise line.error('each kind of line begins with a number or a quoted word, as in `1 l r` or `"add" x`')
    row = _line(line.text[found.end() if found else 0 :], line, known)
    if isinstance(row, Repeat):
        raise line.error(f"{row.name} takes several lines; repeat it with `cases`, not `lines`")
    return row._replace(tag=int(found[1]) if found[1] else found[2] or found[3]) if found else row


def _line(text: str, line: _Source, known: _Known) -> Line | Repeat:
    fields: list[Field] = []
    at = 0
    while at < len(text):
        if not (found := _FIELD.match(text, at)):
            raise line.error(f"expected a name such as `n`, `a[n]` or `s: str` at `{text[at:][:20]}`")
        if fields and (fields[-1].kind == "line" or (fields[-1].is_list and fields[-1].size == ANY)):
            raise line.error(f"nothing can follow {fields[-1].name}, which takes the rest of the line")
        name, written, at = found[1], found[3] or "int", found.end()
        if written not in _TYPES or (found[4] and written != "float"):
            raise line.error(f"{found[0].partition(':')[2].strip()} is not a type; use {', '.join(_TYPES)} or float.2")
        sizes = [_size(size, line, known) for size in re.findall(r"\[(.*?)\]", found[2])]
        is_string = written in ("str", "line")
        if len(sizes) > 2 - is_string:
            raise line.error(f"{name} has too many sizes; a grid is `g[n][m]`, `g[n][m]: char` or `g[n]: str`")
        _declare(name, written == "int" and not sizes, line, known)
        field = Field(name, cast(Kind, "word" if written == "str" else written), "", int(found[4] or 0))
        if len(sizes) == 2 - is_string:
            if fields or at < len(text):
                raise line.error(f"{name} takes several lines, so it stands alone; words on one line are `: word`")
            return Repeat(name, sizes[0], ((Line((field._replace(size="".join(sizes[1:])),)),),))
        fields.append(field._replace(size="".join(sizes)))
    return Line(tuple(fields))


def _declare(name: str, is_integer: bool, line: _Source, known: _Known) -> None:
    if name in known:
        raise line.error(f"the name {name} is used twice")
    if layout.is_reserved(name) or not (name.isascii() and name.isidentifier()):
        raise line.error(f"{name} cannot be a name in a constraint; choose another")
    known[name] = is_integer


def _size(text: str, line: _Source, known: _Known) -> str:
    if text.strip() in ("", ANY):
        return ANY
    if not (size := arithmetic(text)):
        raise line.error(f"`{text}` is not a size; use names, whole numbers and + - * / ^, as in `n - 1`")
    for name in names_in(size):
        if not known.get(name):
            raise line.error(f"a size can use only integers that come before it, and {name} is not one")
    return size


def arithmetic(text: str) -> str | None:
    """As an expression, if it is one of whole numbers and names: `2n-1` gives `2 * n - 1`."""
    text = re.sub("/+", "//", re.sub(r"\b(\d+) ?(?=[A-Za-z(])", r"\1*", text.strip()).replace("^", "**"))
    try:
        tree = parse_expression(text) if len(text) <= 60 and text.isascii() else None
    except (SyntaxError, ValueError):
        return None
    if tree and all(
        isinstance(node, _ARITHMETIC) or (isinstance(node, ast.Constant) and type(node.value) is int)
        for node in ast.walk(tree)
    ):
        return ast.unparse(tree)
    return None


def names_in(size: str) -> list[str]:
    return re.findall(r"[A-Za-z_]\w*", size)
