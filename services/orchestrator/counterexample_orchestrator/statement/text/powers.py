"""Superscripts that a browser flattened: `105` for 10^5, `231` for 2^31, `n2` for n^2."""

import re
from collections.abc import Callable

from counterexample_orchestrator.statement.text.typography import QUOTED

_OF_TEN = r"10(?:[3-9]|1[0-8])"
# A number from 210 up is a power where it is negated, is a strict bound or has 1 taken from it. 250 and 256 never are.
_OF_TWO = r"2(?!5[056])[1-6]\d(?= ?- ?1\b)|(?<=< )2(?:[12]\d|3[012]|6[0234])|(?<=-)2(?:15|3[01]|63)"
# These may be plain numbers, unless some other power was flattened too.
_LIKELY_OF_TWO = r"2(?:15|16|3[012]|53|6[0234])"
_FLATTENED = re.compile(
    rf"{QUOTED}|(?<![\w.])(?<!\*\*)(?:({_OF_TEN})|({_OF_TWO})|([A-Za-z])[23]|({_LIKELY_OF_TWO}))(?!\w|\.\d|\*\*)"
)
_REAL = re.compile(r"\b(?:10|2) ?(?:\^|\*\*|<sup>) ?[{(]?-?\d|\d[⁰¹²³⁴⁵⁶⁷⁸⁹]|\\leq?\b")
_UNMISTAKABLE = re.compile(r"\b(?:109 ?\+ ?7|231 ?- ?1|\d ?[*·⋅×] ?10[3-9])\b|-(?:231|109) <")


class Powers:
    def __init__(self, statement: str, is_size: Callable[[str], bool], is_name: Callable[[str], bool]) -> None:
        """Where powers survived the copying, a 104 is a 104."""
        self._are_flattened = bool(_UNMISTAKABLE.search(statement)) or not _REAL.search(statement)
        self._has_others = bool(_UNMISTAKABLE.search(statement) or re.search(rf"[<≤]=? ?{_OF_TEN}\b", statement))
        self._is_size, self._is_name = is_size, is_name
        self._modulus = ["109 + 7 as 10^9 + 7"] if re.search(r"\b109 ?\+ ?7\b", statement) else []
        self._readings: dict[str, str] = {}

    def restore(self, text: str) -> str:
        return _FLATTENED.sub(self._power, text) if self._are_flattened else text

    def is_ambiguous(self, text: str) -> bool:
        """`k <= 2n` may have been 2^n. In an equation the examples tell."""
        return self._are_flattened and "<" in text and bool(re.search(r"\b(?:2|10)[a-z]\b", text))

    def note(self, text: str) -> None:
        """Records that `text` was taken with its powers restored."""
        for found in _FLATTENED.finditer(text) if self._are_flattened else ():
            if (power := self._power(found)) != found[0]:
                self._readings[found[0]] = power.replace("**", "^")

    def remarks(self) -> tuple[str, ...]:
        listed = ", ".join([*(f"{flat} as {power}" for flat, power in self._readings.items()), *self._modulus])
        return (f"The statement seems to have lost its superscripts, so these were read: {listed}.",) if listed else ()

    def _power(self, found: re.Match[str]) -> str:
        is_power = found[1] or found[2] or (found[3] and self._is_size(found[3]) and not self._is_name(found[0]))
        is_power = is_power or (found[4] and self._has_others)
        base = 2 if found[1] else 1
        return f"{found[0][:base]}**{found[0][base:]}" if is_power else found[0]
