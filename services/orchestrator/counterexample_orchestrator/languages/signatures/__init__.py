"""The functions that a source file offers, read by a real parser and without running it."""

import re

from counterexample.errors import InvalidInput
from counterexample_orchestrator.languages import fences
from counterexample_orchestrator.spec.files import TextFile, with_plain_spaces
from counterexample_orchestrator.spec.signature import Module


def parse(file: TextFile) -> Module:
    """Raises InvalidInput on a syntax error."""
    try:
        return _parse(file)
    except InvalidInput:
        blocks = fences.blocks(file.text)
        if not blocks:
            raise
        # A chat's whole answer, saved as it came. Every line keeps its number.
        last = next((each for each in reversed(blocks) if re.search(r"\bdef |\bfunction\b|=>", each.body)), blocks[-1])
        return _parse(file._replace(text="\n" * last.line + last.body))


def _parse(file: TextFile) -> Module:
    from counterexample_orchestrator import languages

    support = languages.support(file.language)
    return support.parse(file) if support else Module(with_plain_spaces(file), {}, (), is_program=True)
