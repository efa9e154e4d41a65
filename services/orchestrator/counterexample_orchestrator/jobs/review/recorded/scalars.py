"""Numbers and texts that are a small step from a recorded one."""

import math
import re
import string
from collections.abc import Callable, Sequence
from random import Random
from typing import TypeVar

from counterexample_orchestrator.jobs.review.arguments import patterns
from counterexample_orchestrator.jobs.review.recorded import text_edits
from counterexample_orchestrator.jobs.review.recorded.clues import Clues, Constants
from counterexample_orchestrator.jobs.review.recorded.text_edits import LONGEST_TEXT
from counterexample_orchestrator.search.families import vocabulary
from counterexample_orchestrator.search.families.mutants import Mutator

T = TypeVar("T")

_TOKEN = re.compile(r"\d+|[^\W\d]+|.", re.DOTALL)
# Code that handles text often forgets these: other spaces and line ends, letters whose case is odd, a surrogate pair.
_ODD = (*" \t\n\r\0", "\r\n", "\u00a0", "\u2028", "é", "ß", "İ", "\u017f", "\u212a", "\u0663", "中", "😀")
_ALPHABETS = string.digits, string.ascii_lowercase, string.ascii_uppercase
_INHERITED = ("__proto__", "constructor", "toString", "hasOwnProperty", "length")


class ScalarEditor:
    def __init__(self, hints: Clues, texts: Sequence[str], language: str, rng: Random) -> None:
        """`texts` are those of the recorded calls."""
        self._clues, self._language, self._rng = hints, language, rng
        self._vocabulary = vocabulary.gather(
            [(text,) for text in texts[:300]], [*hints.changed.texts, *hints.near.texts]
        )
        self._usual = Mutator([], self._vocabulary, rng)

    def favoured(self, kind: Callable[[Constants], Sequence[T]]) -> Sequence[T]:
        """Returns the constants of one kind, most often from close to the change."""
        tiers = [listed for tier in (self._clues.changed, self._clues.near, self._clues.far) if (listed := kind(tier))]
        return self._rng.choice(tiers) if tiers else ()

    def number(self, number: float, others: Sequence[float]) -> float:
        """`others` are the numbers and lengths in the same call. The result has the type of `number`."""
        rng = self._rng
        constant = rng.choice(self.favoured(lambda constants: constants.numbers) or [1])
        step, other = rng.choice((-1, 0, 0, 1)), rng.choice(others or [2])
        edge = rng.choice((2, 10, 1000, 1024)) ** rng.randint(1, 6)
        options = [rng.choice((0, 1, -1, 2)), constant + step, other + step, -number, edge + step, step - other]
        if math.isfinite(number) and math.isfinite(other):
            options += [number * rng.choice((constant, 10, 1000)) + step, 2 ** min(abs(int(other)), 64) + step]
        if type(number) is float or (self._language != "python" and any(type(given) is float for given in others)):
            options += [number / 10, number + 0.5, edge * (1 - 10 ** -rng.randint(2, 7)), 1 / edge, edge - 0.5]
        changed = rng.choice(options) if rng.random() < 0.6 else self._usual.edit((number,))[0]
        if not abs(changed) < 1e100:
            return type(number)(0)
        return type(number)(changed) if self._language == "python" or type(number) is int else changed

    def text(self, text: str, donor: str, others: Sequence[str]) -> str:
        """`donor` was recorded in the same place, and `others` stand in the same call."""
        rng, tokens = self._rng, _TOKEN.findall(text)
        at = rng.choice((0, len(tokens), rng.randint(0, len(tokens)), rng.randint(0, len(tokens))))
        before, after = "".join(tokens[:at]), "".join(tokens[at:])
        match rng.randrange(24):
            case 0 | 1 | 2:
                changed = before + self.piece() + after
            case 3 | 4:
                changed = before + self.piece() + "".join(tokens[at + 1 :])
            case 5:
                changed = rng.choice((self.piece(), self.piece() + self.piece()))
            case 6:
                spare = _TOKEN.findall(donor)
                changed = (
                    before
                    + "".join(spare[rng.randint(0, len(spare)) :][: rng.choice((3, 99))])
                    + after * rng.randrange(2)
                )
            case 7:
                changed = rng.choice(others or [donor]) + rng.choice(("", self.piece(), after))
            case 8:
                changed = rng.choice(("", before, after, text.upper(), text.lower(), text + text, text + donor))
            case 9:
                length = int(rng.choice(self.favoured(lambda constants: constants.numbers) or [3]))
                filled = ((text or "a") * min(length, LONGEST_TEXT))[: max(0, length + rng.choice((-1, 0, 1)))]
                changed = filled + self.piece() * rng.randrange(2)
            case 10 | 11:
                changed = self._of_one_shape(text)
            case 12:
                changed = self._in_other_lines(text, donor)
            case 13:
                # A key or a name is often a part of another text in the call.
                word = rng.choice(re.findall(r"\w+", rng.choice(others or [donor])) or ["a"])
                changed = rng.choice((word, before + word + "".join(tokens[at + 1 :])))
            case 14:
                changed = self.piece() if rng.random() < 0.5 else before + after[1:]
            case 15:
                ways = text_edits.in_other_cases, text_edits.with_other_spaces, text_edits.with_look_alikes
                changed = rng.choice([*rng.choice(ways)(text)] or [text])
            case 16:
                token = "".join(tokens[at : at + 1])
                changed = before + rng.choice((token.swapcase(), token * 2, "")) + "".join(tokens[at + 1 :])
            case 17 | 18:
                changed = self._in_other_words(text, donor)
            case 19 if numerals := [*re.finditer(r"[0-9]{1,60}", text)]:
                found = rng.choice(numerals)
                changed = f"{text[: found.start()]}{self.number(int(found[0]), ())}{text[found.end() :]}"
            case _:
                changed = self._usual.edit((text,))[0]
        return changed[:LONGEST_TEXT]

    def _of_one_shape(self, text: str) -> str:
        """Digits stay digits and letters stay letters, so that a check of the format still passes."""
        rng, characters = self._rng, list(text)
        places = [at for at, character in enumerate(text) if character.isascii() and character.isalnum()]
        for at in rng.choices(places, k=rng.randint(1, 3)) if places else ():
            characters[at] = rng.choice(next(kind for kind in _ALPHABETS if text[at] in kind))
        return "".join(characters)

    def _in_other_lines(self, text: str, donor: str) -> str:
        """Keeps, moves, drops or borrows whole lines, or in a text of one line, what stands between two separators."""
        rng = self._rng
        separator = "\n" if "\n" in text else rng.choice(re.findall(r"[^\w]", text + donor) or [" "])
        lines, spare = text.split(separator), rng.choice((text, donor)).split(separator)
        at, start = rng.randint(0, len(lines)), rng.randrange(len(spare))
        if len(lines) > 3 and rng.random() < 0.3:
            return separator.join(lines[at // 2 : at + 1][-rng.randint(1, 4) :])
        lines[at : at + rng.randrange(2)] = spare[start : start + rng.choice((0, 1, 1, 2, 4))]
        return separator.join(lines)

    def _in_other_words(self, text: str, donor: str) -> str:
        """A keyword counts only if it stands apart, so this keeps the spaces around what it puts in."""
        rng, words = self._rng, text.split(" ")
        spare = rng.choice((donor.split(" ")[rng.randint(0, donor.count(" ")) :], [self.piece()], [self.piece(), ""]))
        at = rng.randint(0, len(words))
        words[at : at + rng.choice((0, 0, 1, len(words)))] = spare
        return " ".join(words)

    def word(self, word: str) -> str:
        piece = self.piece()
        return self._rng.choice((piece, word + piece, piece + word, word + piece + word))

    def piece(self) -> str:
        rng = self._rng
        choice = rng.random()
        if choice < 0.25 and (known := self.favoured(lambda constants: constants.patterns)):
            return patterns.sample(rng.choice(known), rng)
        if choice < 0.55 and (texts := self.favoured(lambda constants: constants.texts)):
            return rng.choice(texts)
        if choice < 0.67:
            return rng.choice(_ODD if self._language == "python" or rng.random() < 0.6 else _INHERITED)
        if choice < 0.8:
            return rng.choice(self._vocabulary.words or ("a",))
        return rng.choice(rng.choice((self._vocabulary.characters or "a", "019azAZ.,:;-_/\\*+=?#%&()[]{}'\"")))
