"""Well-formed text and lists of tokens, made by putting one whole input in the place of another's operand.

That keeps what no table of neighbouring tokens can, such as the depth of a postfix expression's stack.
The examples are the first parts, and what the oracle accepts becomes a part too.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from random import Random

from counterexample_orchestrator.search.families import grammar
from counterexample_orchestrator.spec.values import Args, Value

_LONGEST_EXAMPLE, _LONGEST_PART, _MOST_PARTS = 300, 80, 100
_SUBSTITUTIONS = (1, 1, 1, 2, 3)
# A product of two such numbers passes 32 bits.
_MANY_DIGITS = 5
_ARITHMETIC = ("+", "-", "*", "/")


class Substitutions:
    def __init__(self, examples: Sequence[Args]) -> None:
        # These parameters are text with a structure, or lists of numbers and signs.
        self.places = [at for at, values in enumerate(zip(*examples, strict=True)) if _has_structure(values)]
        self._examples = examples
        self._accepted = deque[Args](maxlen=_MOST_PARTS)

    def note_accepted(self, inputs: Sequence[Args]) -> None:
        self._accepted.extend(args for args in inputs if all(len(args[at]) <= _LONGEST_PART for at in self.places))

    def inputs(self, rng: Random) -> Iterator[Args]:
        sources = self._examples, list(self._accepted) or self._examples
        while True:
            args, at = rng.choice(rng.choice(sources)), rng.choice(self.places)
            tokens = _tokens(args[at])
            for _ in range(rng.choice(_SUBSTITUTIONS)):
                if operands := [place for place, token in enumerate(tokens) if token[-1:].isalnum()]:
                    place = rng.choice(operands)
                    tokens[place : place + 1] = _tokens(rng.choice(rng.choice(sources))[at])
            tokens = _varied(tokens, rng)
            yield (*args[:at], "".join(tokens) if type(args[at]) is str else tokens, *args[at + 1 :])


def _varied(tokens: list[str], rng: Random) -> list[str]:
    """The numbers may all be drawn anew, and the signs of arithmetic may change places."""
    digits = rng.choice((0, 0, 0, 1, 2, _MANY_DIGITS))
    signs = [sign for sign in _ARITHMETIC if sign in tokens] if rng.random() < 0.3 else []

    def varied(token: str) -> str:
        if digits and token.isdigit():
            return str(rng.randrange(10 ** rng.choice((1, digits))))
        return rng.choice(signs) if token in signs else token

    return list(map(varied, tokens))


def _tokens(value: Value) -> list[str]:
    return grammar.tokens_of(value) if type(value) is str else list(value)


def _has_structure(values: Sequence[Value]) -> bool:
    if not all(type(value) in (str, list) and len(value) <= _LONGEST_EXAMPLE for value in values):
        return False
    if all(type(value) is str for value in values):
        return grammar.has_structure(values)
    tokens = [token for value in values for token in value]
    is_text = all(type(token) is str for token in tokens)
    return is_text and any(map(str.isdigit, tokens)) and any(token in _ARITHMETIC for token in tokens)
