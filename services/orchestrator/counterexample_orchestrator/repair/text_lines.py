"""A text file as lines that can be replaced, leaving its encoding and every other byte alone."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from counterexample.limits import MAX_FILE_BYTES
from counterexample.text_files import encoding_of

_LINE = re.compile(r"([^\r\n]*)(\r*\n|\r|\Z)")


class Document(NamedTuple):
    mark: bytes
    encoding: str
    lines: list[str]
    endings: list[str]  # only the last may be empty

    def content(self) -> bytes:
        """Raises UnicodeError for a character that the file's encoding lacks."""
        return self.mark + "".join(map(str.__add__, self.lines, self.endings)).encode(self.encoding)

    def replaced(self, start: int, stop: int, lines: Sequence[str]) -> "Document":
        """`start` and `stop` are as in a slice."""
        usual = Counter(filter(None, self.endings)).most_common(1)
        ending = next(filter(None, self.endings[start:stop]), usual[0][0] if usual else "\n")
        endings = [
            line_end or ending for line_end in (*self.endings[:start], *[ending] * len(lines), *self.endings[stop:])
        ]
        text = [*self.lines[:start], *lines, *self.lines[stop:]]
        if text and text[-1] and self.endings[-1:] == [""]:
            endings[-1] = ""
        return self._replace(lines=text, endings=endings)


def read(content: bytes) -> Document | None:
    """Returns None for what is not text, is too large, or would not be written back as it is."""
    try:
        mark, encoding = encoding_of(content)
        text = content[len(mark) :].decode(encoding)
        pairs = [pair for pair in _LINE.findall(text) if any(pair)] if len(content) <= MAX_FILE_BYTES else []
        document = Document(mark, encoding, [line for line, _ in pairs], [ending for _, ending in pairs])
        return document if "\0" not in text and document.content() == content else None
    except (UnicodeError, LookupError):
        return None
