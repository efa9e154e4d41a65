"""Users' files, however they were saved."""

import codecs
import re
from pathlib import PurePath
from typing import NamedTuple

from counterexample.errors import InvalidInput
from counterexample.limits import check_file_size
from counterexample_orchestrator.problem.values import Language

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LANGUAGES: dict[str, Language] = {".py": "python", ".js": "javascript", ".mjs": "javascript", ".cjs": "javascript"}
_ODD_SPACES = re.compile("[\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
_QUOTED = re.compile(r"""('''.*?'''|\"\"\".*?\"\"\"|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*")""", re.DOTALL)


class TextFile(NamedTuple):
    name: str
    text: str

    @property
    def language(self) -> Language:
        if language := _LANGUAGES.get(PurePath(self.name).suffix.lower()):
            return language
        raise InvalidInput(f"{self.name}: only Python (.py) and JavaScript (.js, .mjs, .cjs) can be attacked")


def decode(name: str, content: bytes) -> TextFile:
    check_file_size(name, len(content))
    try:
        text = _text(content)
    except (UnicodeError, LookupError):
        text = "\0"
    text = re.sub(r"\r+\n|\r", "\n", text).lstrip("\ufeff").rstrip("\x1a")
    if "\0" in text:
        raise InvalidInput(f"{name} is not a text file; save it as UTF-8")
    if not plain_spaces(text).strip():
        raise InvalidInput(f"{name} is empty")
    return TextFile(name, text)


def plain_spaces(text: str) -> str:
    """Undoes what web pages and word processors do to spaces."""
    return _ODD_SPACES.sub(" ", _INVISIBLE.sub("", text))


def plain_spaces_outside_strings(code: str) -> str:
    pieces = _QUOTED.split(code)
    return "".join(piece if index % 2 else plain_spaces(piece) for index, piece in enumerate(pieces))


def _text(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return content.decode(encoding)
    if content.count(0) > len(content) // 4:  # UTF-16 with no mark
        return content.decode("utf-16-le" if content[1::2].count(0) > content[::2].count(0) else "utf-16-be")
    declared = re.match(rb"(?:[^\n]*\n)?[ \t]*#[^\n]*?coding[:=][ \t]*([-\w.]+)", content)
    try:
        return content.decode()
    except UnicodeDecodeError:
        return content.decode(declared[1].decode() if declared else "cp1252")
