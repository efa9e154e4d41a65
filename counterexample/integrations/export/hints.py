"""What the solution's file adds to a report. Without the file, a test holds every helper that it might need."""

import re
import warnings
from contextlib import suppress

from counterexample.errors import InvalidInput
from counterexample.python_syntax import parse_module
from counterexample.text_files import encoding_of, read_bytes, to_text


class Hints:
    def __init__(self, path: str, content: bytes | None = None) -> None:
        """Reads the solution's file, unless its content is given."""
        self._content = content or b""
        with suppress(InvalidInput, ValueError):
            self._content = read_bytes(path) if content is None else content
        self._text = to_text(self._content) or ""
        self.is_there = bool(self._text)
        self.encoding = encoding_of(self._content)[1] if self.is_there else "utf-8"

    def may_have(self, pattern: str) -> bool:
        return not self.is_there or bool(re.search(pattern, self._text, re.M))

    def takes_bigint(self, parameter: str) -> bool:
        documented = re.findall(r"@param\s{0,9}\{([^{}\n]{1,200})\}\s{0,9}\[?([\w$]+)", self._text)
        return any("bigint" in hint.lower() and name.replace("$", "_") == parameter for hint, name in documented)

    @property
    def is_plain_python(self) -> bool:
        """Says whether Python itself accepts the file, which it may not after pasting or an odd way of saving."""
        try:
            with warnings.catch_warnings(action="ignore"):
                parse_module(self._content)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
        return True
