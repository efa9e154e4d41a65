"""Text, however it was saved or pasted."""

import codecs
import re

from counterexample.errors import InvalidInput
from counterexample.limits import MAX_FILE_BYTES, check_file_size

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_ODD_SPACES = re.compile("[\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")


def read_bytes(path: str) -> bytes:
    name = path.encode(errors="replace").decode()
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"cannot read {name}: {error.strerror}") from None
    check_file_size(name, len(content))
    return content


def read_settings_file(path: str) -> str:
    text = to_text(read_bytes(path))
    if text is None:
        raise InvalidInput(f"{path} is not a text file; save it as UTF-8")
    return text


def to_text(content: bytes) -> str | None:
    """With line feeds and no byte-order mark. None for what is not text."""
    try:
        mark, encoding = encoding_of(content)
        text = content[len(mark) :].decode(encoding)
    except (UnicodeError, LookupError):
        return None
    return None if "\0" in text else re.sub(r"\r+\n|\r", "\n", text).lstrip("\ufeff").rstrip("\x1a")


def plain_spaces(text: str) -> str:
    """Undoes what web pages and word processors do to spaces."""
    return _ODD_SPACES.sub(" ", _INVISIBLE.sub("", text))


def encoding_of(content: bytes) -> tuple[bytes, str]:
    """Its byte-order mark, if it has one, and the encoding of the rest."""
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return mark, encoding
    if content.count(0) > len(content) // 4:  # UTF-16 with no mark
        return b"", "utf-16-le" if content[1::2].count(0) > content[::2].count(0) else "utf-16-be"
    try:
        content.decode()
    except UnicodeDecodeError:
        declared = re.match(rb"(?:[^\n]*\n)?[ \t]*#[^\n]*?coding[:=][ \t]*([-\w.]+)", content)
        return b"", declared[1].decode() if declared else "cp1252"
    return b"", "utf-8"
