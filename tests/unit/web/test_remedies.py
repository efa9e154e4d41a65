"""The page rewords the orchestrator's remedies, so a message that is reworded there must not leave it behind."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest

import counterexample_orchestrator
from counterexample_web.views.remedies import FOR_THE_PAGE


@cache
def messages():
    """Returns each string of the orchestrator as it would follow a cause, with a file's name in every blank."""
    texts = []
    for path in Path(counterexample_orchestrator.__file__).parent.rglob("*.py"):
        source = path.read_text()
        for node in ast.walk(ast.parse(source)) if " --" in source else ():
            if isinstance(node, ast.JoinedStr):
                texts.append(
                    "".join(part.value if type(part) is ast.Constant else "replies.json" for part in node.values)
                )
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                texts.append(node.value)
    return [f"; {text}" for text in texts]


@pytest.mark.parametrize("pattern", FOR_THE_PAGE)
def test_each_rewording_still_fits_a_message(pattern):
    assert any(map(re.compile(pattern).search, messages()))
