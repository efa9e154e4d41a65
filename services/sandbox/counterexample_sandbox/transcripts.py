"""What a solution and an interactor said to each other."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Literal

Speaker = Literal[">", "<"]  # the solution, the interactor

_LINES_AT_EACH_END = 30
_LONGEST_LINE = 200
_LINE = re.compile(rb"\S[^\n]*")
_QUERY = re.compile(rb"^[ \t\r]*+[^\s!].*", re.MULTILINE)


class Transcript:
    def __init__(self, most_queries: int | None) -> None:
        self.extra_query = b""  # the first beyond the limit
        self._queries_left = most_queries
        self._turns: list[tuple[Speaker, bytearray]] = []
        self._is_within_line = False

    @property
    def last_speaker(self) -> Speaker | None:
        return self._turns[-1][0] if self._turns else None

    @property
    def ends_within_line(self) -> bool:
        return self.last_speaker == ">" and self._is_within_line

    def add(self, speaker: Speaker, said: bytes) -> None:
        if speaker != self.last_speaker:
            self._turns.append((speaker, bytearray()))
        self._turns[-1][1].extend(said)

    def allowed_part(self, said: bytes) -> bytes:
        """Of the solution's next words, those before the query that is one too many."""
        marked = (b"!" if self._is_within_line else b" ") + said  # the rest of a line is no new query
        self._is_within_line = bool(marked.rpartition(b"\n")[2].strip())
        if self._queries_left is not None:
            for query in _QUERY.finditer(marked):
                if not self._queries_left:
                    self.extra_query = query[0]
                    return marked[1 : query.start()]
                self._queries_left -= 1
        return said

    def text(self, bytes_heard: int, last_words: bytes) -> str:
        """The interactor read only `bytes_heard`. How much more the solution had time to say is chance."""
        lines = self._lines(bytes_heard, last_words)
        first = list(islice(lines, _LINES_AT_EACH_END))
        last = deque(enumerate(lines), _LINES_AT_EACH_END)
        gap = [f"… {last[0][0]:,} more lines"] if last and last[0][0] else []
        shown = [[f"{speaker} {shorten(line)}" for speaker, line in part] for part in (first, (x for _, x in last))]
        return "\n".join([*shown[0], *gap, *shown[1]])

    def _lines(self, bytes_heard: int, last_words: bytes) -> Iterator[tuple[Speaker, bytes]]:
        for speaker, said in self._turns:
            for line in _LINE.finditer(said):
                if speaker == "<" or line.start() < bytes_heard:
                    yield speaker, line[0]
            bytes_heard -= len(said) if speaker == ">" else 0
        if last_words:
            yield ">", last_words


def shorten(line: bytes) -> str:
    text = line.strip()[: 4 * _LONGEST_LINE + 4].decode(errors="replace")
    text = "".join(
        character if character.isprintable() else " " if character.isspace() else "\ufffd" for character in text
    )
    return text if len(text) <= _LONGEST_LINE else text[: _LONGEST_LINE - 1] + "…"
