"""What every reading may consult, and the step from resolved claims to the constraint language."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from counterexample.errors import InvalidInput
from counterexample.python_syntax import parse_expression
from counterexample_orchestrator.spec import domains, expressions
from counterexample_orchestrator.spec.understood import ANSWER
from counterexample_orchestrator.statement.text import formulas, idioms, quantifiers
from counterexample_orchestrator.statement.text.formulas import NotUnderstood
from counterexample_orchestrator.statement.text.symbols import Symbols

# Counting from 0 or from 1 leaves terms that cancel.
_CANCELLING = re.compile(r" - (\d+) \+ \1\b(?! [*/%])| [-+] 0\b(?![.\d]| [*/%])")


class Context(NamedTuple):
    symbols: Symbols
    statement: str = ""  # in plain notation
    examples_allow: Callable[[str], bool] = lambda _: True
    # For a class, the names of each method's parameters.
    methods: Mapping[str, Sequence[str]] = {}

    @property
    def types(self) -> dict[str, domains.Domain]:
        return self.symbols.types

    def formula(self, text: str) -> list[str]:
        """The expressions for `0 <= a[i], k <= 100` and the like. Raises NotUnderstood."""
        return self.expressions([reading for claim in formulas.claims(text) for reading in self.symbols.resolve(claim)])

    def expressions(self, claims: Sequence[ast.expr], guards: Sequence[ast.expr] = ()) -> list[str]:
        """Turns each free index of resolved claims into "for every member"."""
        claims, guards = list(map(_simplified, claims)), list(map(_simplified, guards))
        plain = [part for claim in claims for part in ([claim] if guards else idioms.rewrite(claim, self.types))]
        found = [quantifiers.for_all(claim, self.types, guards) for claim in self._across_fields(plain)]
        try:
            if not all(expressions.Expression(expressions.parse(text), self.types).names for text in found):
                raise NotUnderstood
        except InvalidInput:
            raise NotUnderstood from None
        return list(dict.fromkeys(found))

    def allows(self, found: Sequence[str]) -> bool:
        return all(ANSWER in expression or self.examples_allow(expression) for expression in found)

    def best(self, readers: Iterable[Callable[[], list[str]]]) -> list[str]:
        """Returns the first reading that the examples bear out, or else the first of any. Raises NotUnderstood."""
        readings = []
        for reader in readers:
            with suppress(NotUnderstood):
                readings.append(reader())
                if self.allows(readings[-1]):
                    return readings[-1]
        if not readings:
            raise NotUnderstood
        return readings[0]

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.statement, re.I))

    def _across_fields(self, claims: list[ast.expr]) -> Iterator[ast.expr]:
        """What is said of every field of a row of strings is said of its members, which generators can meet."""
        texts = list(map(ast.unparse, claims))
        for owner, width in self.symbols.widths.items():
            first = f"{owner}[_i][0]"
            for text in list(texts) if isinstance(domains.nesting(self.types[owner])[-1], domains.Characters) else ():
                alike = [text.replace(first, f"{owner}[_i][{position}]") for position in range(width)]
                if first in text and all(other in texts for other in alike):
                    texts = [*(other for other in texts if other not in alike), text.replace(first, f"{owner}[_i][_z]")]
        return map(parse_expression, texts)


def _simplified(formula: ast.expr) -> ast.expr:
    return parse_expression(_CANCELLING.sub("", _CANCELLING.sub("", ast.unparse(formula))))
