"""Well-formed text, such as expressions, from a grammar that is learnt from the examples.

The grammar says which kind of token may follow which, within each kind of bracket. A few examples show little of that,
so it is widened by guesses that are switched on and off. The rules and the oracle turn away what a guess gets wrong.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from random import Random

from counterexample_orchestrator.search import sizes
from counterexample_orchestrator.search.families import randomized
from counterexample_orchestrator.search.families.randomized import DrawMany
from counterexample_orchestrator.search.families.vocabulary import Vocabulary
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Characters, Domain, Sequences
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.structures.brackets import CLOSERS
from counterexample_orchestrator.spec.values import Args, layers

_TOKENS = re.compile(r"[0-9]+|[A-Z][a-z]*|[a-z]+|.", re.DOTALL)
_NUMBER, _EDGE = "9", ""
_LONGEST_LEARNT, _MOST_LEARNT = 300, 60
_DEEPEST = 12
_INPUTS_PER_STYLE = 6


def texts_of(examples: Iterable[Args]) -> list[str]:
    parts = (part for layer in layers(list(examples)) for part in layer if type(part) is str)
    return [text for text in dict.fromkeys(parts) if len(text) <= _LONGEST_LEARNT][:_MOST_LEARNT]


def has_structure(texts: Sequence[str]) -> bool:
    """Words, sentences and the rows of a picture have none that the other families lack."""
    kinds = ({*map(_kind, tokens_of(text))} - {" ", "A"} for text in texts)
    return any(len(own) > 1 and not own.isdisjoint((_NUMBER, "a", *CLOSERS)) for own in kinds)


def tokens_of(text: str) -> list[str]:
    return _TOKENS.findall(text)


def _kind(token: str) -> str:
    return _NUMBER if token[0] in "0123456789" else "A" if token[0].isupper() else "a" if token.isalpha() else token


class Grammar:
    def __init__(self, texts: Sequence[str]) -> None:
        self.tokens: dict[str, list[str]] = {}
        # By the place, and then by the kind that came last. A bracket's kind stands for all that it encloses.
        self.follows: dict[str, dict[str, list[str]]] = {}
        self.brackets = {
            opener: closer
            for opener, closer in CLOSERS.items()
            if all(text.count(opener) == text.count(closer) for text in texts)
        }
        for text in texts:
            self._learn(text)

    def _learn(self, text: str) -> None:
        stack = [(_EDGE, _EDGE)]
        for token in tokens_of(text):
            (place, last), kind = stack.pop(), _kind(token)
            if stack and token == self.brackets[place[-1]]:
                self._note(place, last, _EDGE)
                continue
            self._note(place, last, kind)
            self.tokens.setdefault(kind, []).append(token)
            stack += [(place, kind), (last + kind, _EDGE)] if kind in self.brackets else [(place, kind)]
        self._note(*stack[-1], _EDGE)

    def _note(self, place: str, last: str, kind: str) -> None:
        kinds = self.follows.setdefault(place, {}).setdefault(last, [])
        kinds += [] if kind in kinds else [kind]

    def choices(self, place: str, last: str, width: int) -> list[str]:
        """Each step of `width` adds a guess.

        1. Whatever may be written at the top may be written within brackets.
        2. Kinds that have a follower in common have all their followers in common.
        3. Brackets of one kind hold the same things, whatever stands before them.
        """
        alike = [other for other in self.follows if other[-1:] == place[-1:]]
        places = alike if width > 2 or place not in self.follows else [place]
        tables = [self.follows[other] for other in (*places, *([_EDGE] if width else ()))]
        kinds = [kind for table in tables for kind in table.get(last, ())]
        if width > 1:
            rows = [row for table in tables for row in table.items() if not set(row[1]).isdisjoint(kinds)]
            # That something may be empty, or may end here, does not make it like the start.
            kinds += [kind for other, row in rows for kind in row if _is_alike(last, other, kind, row, kinds)]
        known = (kind for table in self.follows.values() for kind in table.get(last, ()))
        return list(dict.fromkeys(kinds or known))


def _is_alike(last: str, other: str, kind: str, row: Sequence[str], kinds: Sequence[str]) -> bool:
    is_about_the_start = _EDGE in (last, other)
    return not is_about_the_start or (kind != _EDGE and any(shared and shared in kinds for shared in row))


def inputs(space: Space, grammar: Grammar, vocabulary: Vocabulary, rng: Random) -> Iterator[Args]:
    while True:
        style = _Grammatical(grammar, vocabulary, rng)
        yield from (sizes.with_named_lengths(args, space) for args in style.inputs(space.domains, _INPUTS_PER_STYLE))


class _Grammatical(randomized.Style):
    def __init__(self, grammar: Grammar, vocabulary: Vocabulary, rng: Random) -> None:
        super().__init__(rng.choice(randomized.SCALES[:3]), vocabulary, rng)
        self._grammar = grammar
        self._width = rng.choice((0, 1, 2, 2, 2, 3))
        self._weights = {kind: rng.choice((0.2, 1, 1, 5)) for kind in (_EDGE, *grammar.tokens)}
        self._choices: dict[tuple[str, str], list[str]] = {}
        self._stand_ins: dict[str, list[str]] = {}
        self._tokens_left = 0

    def column(self, domain: Domain, room: int) -> DrawMany:
        if not (isinstance(domain, Sequences) and isinstance(domain.element, Characters) and domains.is_text(domain)):
            return super().column(domain, room)
        rng, tokens = self._rng, self._grammar.tokens
        # A sign that the statement allows and no example has may be used as one that they do have.
        signs = [kind for kind in tokens if not (kind.isalnum() or kind in CLOSERS)]
        allowed = domain.element.alphabet or self._vocabulary.characters
        for sign in dict.fromkeys(allowed) if signs and rng.random() < 0.5 else ():
            if not (sign.isalnum() or sign in tokens or sign in "()[]{}"):
                self._stand_ins.setdefault(rng.choice(signs), []).append(sign)
        most = min(rng.choice((4, 8, 16, 40)), (domain.max_length or 100) // 2)

        def draw() -> str:
            self._tokens_left = rng.randint(most // 2, most)
            return "".join(self._tokens(_EDGE, 0))

        return lambda count: [draw() for _ in range(count)]

    def _tokens(self, place: str, depth: int) -> Iterator[str]:
        last, brackets = _EDGE, self._grammar.brackets
        while self._tokens_left > -50 and (kind := self._next_kind(place, last, depth)):
            self._tokens_left -= 1
            yield self._token(kind)
            if kind in brackets:
                yield from self._tokens(last + kind, depth + 1)
                yield brackets[kind]
            last = kind

    def _next_kind(self, place: str, last: str, depth: int) -> str:
        if (place, last) not in self._choices:
            self._choices[place, last] = self._grammar.choices(place, last, self._width) or [_EDGE]
        kinds = self._choices[place, last]
        if self._tokens_left <= 0 or depth >= _DEEPEST:
            return _EDGE if _EDGE in kinds else self._rng.choice([kind for kind in kinds if kind.isalnum()] or kinds)
        return self._rng.choices(kinds, [self._weights[kind] for kind in kinds])[0]

    def _token(self, kind: str) -> str:
        rng = self._rng
        seen = rng.choice(self._grammar.tokens[kind])
        if kind == _NUMBER and rng.random() < 0.6:
            return str(rng.randint(0, 10 ** min(len(seen), 18) + 1))
        return rng.choice([seen, *self._stand_ins.get(kind, ())])
