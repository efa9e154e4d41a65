"""Users' files, however they were saved."""

import re
from pathlib import PurePath
from typing import NamedTuple

from counterexample.errors import InvalidInput
from counterexample.limits import check_file_size
from counterexample.text_files import plain_spaces, to_text
from counterexample_orchestrator.problem.values import Language

_LANGUAGES: dict[str, Language] = {".py": "python", ".js": "javascript", ".mjs": "javascript", ".cjs": "javascript"}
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
    text = to_text(content)
    if text is None:
        raise InvalidInput(f"{name} is not a text file; save it as UTF-8")
    if not plain_spaces(text).strip():
        raise InvalidInput(f"{name} is empty")
    return TextFile(name, text)


def plain_spaces_outside_strings(code: str) -> str:
    pieces = _QUOTED.split(code)
    return "".join(piece if index % 2 else plain_spaces(piece) for index, piece in enumerate(pieces))
