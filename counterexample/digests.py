"""Naming a text by its content. Apart from `recordings`, which loads pydantic."""

import hashlib


def digest(*texts: str) -> str:
    """Hashes the texts without their spacing, which changes with how a file was saved."""
    words = "\0".join(" ".join(text.split()) for text in texts)
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:16]
