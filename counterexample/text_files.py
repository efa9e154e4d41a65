"""Users' files as text: UTF-8, or UTF-16 with its byte-order mark. Any other encoding could only be guessed."""

import os
import re
from contextlib import suppress
from pathlib import Path

import webencodings

from counterexample.errors import InvalidInput
from counterexample.limits import MAX_FILE_BYTES, check_file_size

_ODD_SPACES = re.compile("[\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")


def as_text(name: str) -> str:
    """Replaces the bytes of a path or an argument that are not UTF-8, which a protobuf string cannot hold."""
    return name.encode(errors="replace").decode()


def read_bytes(path: str) -> bytes:
    name = as_text(path)
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"cannot read {name}: {error.strerror}") from None
    check_file_size(name, len(content))
    return content


def replace_file(path: Path, content: bytes) -> None:
    """Writes the file at once, so that a full disk leaves its earlier content. A link is followed. Raises OSError."""
    target = path.resolve()
    draft = target.with_name(f".counterexample-{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def read_settings_file(path: str) -> str:
    return decode_text(path, read_bytes(path))


def decode_text(name: str, content: bytes) -> str:
    """Returns it with line feeds and no byte-order mark. Raises InvalidInput, naming the cause."""
    try:
        text = _decode(content, "strict")[0]
    except UnicodeDecodeError as error:
        line = _with_line_feeds(error.object[: error.start].decode(error.encoding)).count("\n") + 1
        cause = f"line {line} has the byte 0x{error.object[error.start]:02X}, which is not {error.encoding.upper()}"
    else:
        if "\0" not in text:
            return _with_line_feeds(text)
        cause = "it has NUL bytes, as binary files, UTF-32 and UTF-16 with no byte-order mark do"
    raise InvalidInput(f"{name} is not a text file in UTF-8 or UTF-16: {cause}; save it as UTF-8")


def to_text(content: bytes) -> str | None:
    """Returns None for what `decode_text` refuses."""
    with suppress(InvalidInput):
        return decode_text("", content)
    return None


def lossy_text(content: bytes) -> str:
    """Decodes any file, for finding ASCII syntax or quoting it.

    Bytes that are not text become U+FFFD, so never run this.
    """
    return _with_line_feeds(_decode(content, "replace")[0])


def as_utf8(content: bytes) -> bytes:
    """Converts a file for a program that reads bytes.

    The byte-order mark goes, and bytes in another encoding stay as they are.
    """
    with suppress(UnicodeError):
        return _decode(content, "surrogateescape")[0].encode(errors="surrogateescape")
    return content


def encoding_of(content: bytes) -> tuple[bytes, str]:
    """Returns its byte-order mark, if it has one, and the encoding of the rest. Raises UnicodeError."""
    text, encoding = _decode(content, "strict")
    return content.removesuffix(text.encode(encoding)), encoding


def plain_spaces(text: str) -> str:
    """Undoes what web pages and word processors do to spaces."""
    return _ODD_SPACES.sub(" ", _INVISIBLE.sub("", text))


def _decode(content: bytes, errors: str) -> tuple[str, str]:
    text, encoding = webencodings.decode(content, webencodings.UTF8, errors)  # type: ignore[no-untyped-call]
    return text, encoding.codec_info.name


def _with_line_feeds(text: str) -> str:
    return re.sub(r"(?<!\r)\r++\n|\r", "\n", text).lstrip("\ufeff").rstrip("\x1a")
