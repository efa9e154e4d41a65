"""The strings that a problem's own text suggests."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from counterexample_orchestrator.spec.values import Args, layers

_MOST_WORDS = 300
_LONGEST_WORD = 40


class Vocabulary(NamedTuple):
    words: tuple[str, ...] = ()
    separators: tuple[str, ...] = ("",)
    characters: str = ""


def gather(examples: Sequence[Args], quoted: Sequence[str]) -> Vocabulary:
    texts = [part[:1000] for layer in layers(list(examples)) for part in layer if type(part) is str]
    words = [word for text in texts for word in (text, *text.split(), *re.findall(r"\w+", text))]
    separators = [separator for text in texts for separator in re.findall(r"(?<=\w)\W{1,3}(?=\w)| ", text)]
    short = [word for word in dict.fromkeys([*quoted, *words]) if 0 < len(word) <= _LONGEST_WORD]
    characters = "".join([*texts, *(text for text in quoted if len(text) == 1)])
    return Vocabulary(tuple(short[:_MOST_WORDS]), (*separators[:_MOST_WORDS], ""), characters[:2000])
