"""A file as people really save it means what the clean one does, and no text at all breaks the reader."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from counterexample.errors import InvalidInput
from counterexample.limits import MAX_FILE_BYTES
from counterexample_orchestrator.spec.files import decode
from counterexample_orchestrator.statement.submission import Submission
from counterexample_orchestrator.statement.understanding import understand
from tests.support.attacks import COINS
from tests.support.specs import spec_of

SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16, big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0").encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


def _meaning(solution, save):
    files = [decode(name, save((COINS / name).read_text())) for name in (solution, "brute.py", "problem.md")]
    spec = understand(Submission(*files))
    return spec.parameters, spec.examples, spec.example_like.constraints, spec.statement.unread


@pytest.mark.parametrize("solution", ["greedy.py", "table.js"])
@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
def test_how_a_file_was_saved_changes_nothing(solution, save):
    assert _meaning(solution, save) == _meaning(solution, str.encode)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (b"\x7fELF\0\1\2\3\4\5", "not a text file"),
        (b"x" * (MAX_FILE_BYTES + 1), "1 MiB"),
    ],
    ids=["empty", "blank", "binary", "oversized"],
)
def test_an_unusable_file_is_refused_by_name(content, cause):
    with pytest.raises(InvalidInput, match=f"given.py.*{cause}"):
        decode("given.py", content)


PIECES = [
    *[
        "a",
        "k",
        "s",
        "n",
        "f(",
        ")",
        "[",
        "]",
        ",",
        "<=",
        "<",
        "==",
        "->",
        "=>",
        ">>>",
        "10^5",
        "-1",
        "0",
        "1.5",
        "a[i]",
        "a.length",
        "len(",
        "|",
        "'",
        '"',
        "`",
        "$",
        "**",
        "-",
        "sorted",
        "distinct",
        "positive",
    ],
    *["\n", "\n- ", "Constraints:\n", "Input:", "Output:", "=", "lowercase letters", "is", "consists of", "≤", "²"],
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=30).map(" ".join))
def test_any_statement_is_read_or_plainly_refused(statement):
    with suppress(InvalidInput):
        spec = spec_of("a: list[int], k: int, s: str", statement)
        assert [parameter.name for parameter in spec.parameters] == ["a", "k", "s"]
