"""Making a stranger's words safe to store, send and print."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

from counterexample.serving.providers import without_keys

_LONGEST_URL = 2000
# Controls, which could drive a terminal; invisible and direction marks; lone surrogates, which UTF-8 cannot hold.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff"
    r"\U000e0000-\U000e007f]"
)
_LINE_END = re.compile(r"\r\n?|[\x0b\x0c\x85\u2028\u2029]")


def clean_text(text: str) -> str:
    # Keys go last, since removing a character could put one together.
    return without_keys(_UNPRINTABLE.sub("", _LINE_END.sub("\n", text))).strip()


def clean_line(text: str, length: int) -> str:
    return " ".join(clean_text(text).split())[:length]


def is_web_address(url: str) -> bool:
    """A backslash or a user name is refused, since a browser may then see another host than we do."""
    with suppress(ValueError):
        parts = urlsplit(url)
        is_plain = url.isprintable() and not set(url) & set(" \\") and "@" not in parts.netloc and parts.port != 0
        is_web = url.startswith(("http://", "https://")) and bool(parts.hostname)
        return is_web and is_plain and len(url) <= _LONGEST_URL and without_keys(url) == url
    return False
