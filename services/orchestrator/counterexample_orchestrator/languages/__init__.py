"""All that is particular to a language is in the module or folder of its name, behind the protocol in `protocol`."""

import re
from importlib import import_module
from typing import cast

from counterexample.errors import InvalidInput
from counterexample_orchestrator.languages import fences
from counterexample_orchestrator.languages.protocol import LanguageSupport
from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.spec.signature import Module
from counterexample_orchestrator.spec.values import Language


def support(language: Language) -> LanguageSupport:
    """A parser loads only when its language is met."""
    return cast(LanguageSupport, import_module(f"{__name__}.{language}").SUPPORT)


def parse(file: TextFile) -> Module:
    """Reads the functions that a file offers, without running it. Raises InvalidInput on a syntax error."""
    try:
        return support(file.language).parse(file)
    except InvalidInput:
        if not (blocks := fences.blocks(file.text)):
            raise
        # It is a chat's whole answer, saved as it came. Every line keeps its number.
        with_code = [block for block in blocks if re.search(r"\bdef |\bfunction\b|=>", block.body)]
        chosen = (with_code or blocks)[-1]
        return support(file.language).parse(file._replace(text="\n" * chosen.line + chosen.body))
