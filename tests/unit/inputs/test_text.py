"""A file is read rightly or refused with its cause. No encoding is guessed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterexample.errors import InvalidInput
from counterexample.text_files import as_utf8, decode_text, encoding_of, lossy_text, to_text
from counterexample_orchestrator.schedules.sources import has_unseen_order
from counterexample_orchestrator.spec.files import decode

PROGRAM = 'def f(n: int):\n    return "да" if n > 0 else "нет"\n'
MARKED = ["utf-8", "utf-16-le", "utf-16-be"]
TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\0\r\x1a\ufeff"))


@given(TEXTS, st.sampled_from(MARKED), st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]))
def test_a_file_with_a_byte_order_mark_is_read_exactly(text, encoding, ending):
    content = f"\ufeff{text}".replace("\n", ending).encode(encoding)
    assert decode_text("a", content) == lossy_text(content) == text
    assert encoding_of(content) == ("\ufeff".encode(encoding), encoding)
    assert as_utf8(content) == text.replace("\n", ending).encode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PROGRAM.encode("cp1251"), "line 2 has the byte 0xE4, which is not UTF-8"),
        (PROGRAM.replace("\n", "\r").encode("koi8-r"), "line 2 has the byte 0xC4"),
        ("\n\ncafé\n".encode("cp1252"), "line 3 has the byte 0xE9"),
        ("# 日本\n".encode("shift_jis"), "line 1 has the byte 0x93"),
        (PROGRAM.encode("utf-16")[:-1], "line 2 .* which is not UTF-16"),
        (PROGRAM.encode("utf-16-le"), "UTF-16 with no byte-order mark"),
        (PROGRAM.encode("utf-32"), "UTF-32"),
    ],
    ids=["cp1251", "koi8-r", "cp1252", "shift_jis", "cut short", "no mark", "utf-32"],
)
def test_any_other_encoding_is_refused_with_its_cause(content, cause):
    with pytest.raises(InvalidInput, match=f"^given.py .*{cause}.*save it as UTF-8"):
        decode_text("given.py", content)
    with pytest.raises(InvalidInput, match=f"^given.py .*{cause}"):
        decode("given.py", content)


@given(st.sampled_from([b"", b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf"]), st.binary(max_size=12))
def test_no_bytes_break_the_reader(mark, rest):
    assert to_text(mark + rest) in (None, lossy_text(mark + rest))


def test_a_compiler_gets_a_code_page_as_it_was_saved():
    assert as_utf8(PROGRAM.encode("cp1251")) == PROGRAM.encode("cp1251")


def test_c_in_a_code_page_is_still_searched_for_assembly():
    assert has_unseen_order('// барьер\nasm("mfence");'.encode("cp1251"))
