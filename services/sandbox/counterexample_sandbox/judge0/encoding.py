"""Base64 as Judge0 writes and reads it."""

import base64
import re

_LINE = 60
_FOREIGN = re.compile(rb"[^A-Za-z0-9+/]+")


def to_base64(data: bytes) -> str:
    text = base64.b64encode(data).decode()
    return "".join(f"{text[at : at + _LINE]}\n" for at in range(0, len(text), _LINE))


def from_base64(text: bytes) -> bytes:
    """Never fails: foreign characters are skipped, padding is optional, and what follows it is dropped."""
    digits = _FOREIGN.sub(b"", text.partition(b"=")[0])
    return base64.b64decode((digits[:-1] if len(digits) % 4 == 1 else digits) + b"==")
