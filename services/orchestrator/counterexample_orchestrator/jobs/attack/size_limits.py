"""Problems whose inputs are too large to make. They are refused before any input is built."""

import ast
import re
from collections.abc import Iterator
from math import log10

from counterexample.errors import InvalidInput
from counterexample_orchestrator.spec import domains, expressions
from counterexample_orchestrator.spec.domains import MAX_LENGTH, Domain, Fixed, OneOf, Sequences
from counterexample_orchestrator.spec.spec import Spec

# In the smallest legal input. Each takes about 100 bytes here, while it is made, checked and sent.
MOST_MEMBERS = 4_000_000
MOST_DIGITS = 4000

_NUMBER = rf"(?<!\d)\d{{{MOST_DIGITS + 1},}}+"
_SIGN = r"(?:[<>]=?|[≤≥]|\\[lg]eq?|at (?:most|least)|up to)"
_LONG_BOUND = re.compile(rf"(?<!-){_SIGN} ?-?({_NUMBER})|({_NUMBER}) ?{_SIGN}")


def check_statement(text: str) -> None:
    """This check needs no spec, so it can come before the statement is read. A long number in an example is allowed."""
    if bound := _LONG_BOUND.search(text):
        raise _too_many_digits(len(bound[1] or bound[2]))


def check(spec: Spec) -> None:
    """Raises InvalidInput."""
    for constraint in spec.allowed.constraints:
        if (digits := max(_digits_of_powers(constraint.expression), default=0)) > MOST_DIGITS:
            raise _too_many_digits(digits)
    for name, domain in zip(spec.allowed.names, spec.allowed.domains, strict=True):
        if (length := _longest_required(domain)) > MAX_LENGTH:
            raise InvalidInput(
                f"the constraints ask for a length of at least {length:,} in {name}; the limit is {MAX_LENGTH:,}"
            )
    if (members := sum(map(_fewest_members, spec.allowed.domains))) > MOST_MEMBERS:
        raise InvalidInput(
            f"the smallest input that the constraints allow has {members:,} members; the limit is {MOST_MEMBERS:,}"
        )


def _too_many_digits(digits: int) -> InvalidInput:
    return InvalidInput(f"a bound in the constraints has {digits:,} digits; the limit is {MOST_DIGITS:,}")


def _digits_of_powers(expression: str) -> Iterator[int]:
    """The digits are worked out from the exponent, since the power itself may be too large to compute."""
    for node in ast.walk(expressions.parse(expression)):
        match node:
            case ast.BinOp(ast.Constant(int(base)), ast.Pow(), ast.Constant(int(exponent))) if base > 1:
                yield int(min(exponent, 10**15) * log10(base)) + 1


def _longest_required(domain: Domain) -> int:
    if isinstance(domain, Sequences):
        return domain.min_length and max(domain.min_length, _longest_required(domain.element))
    return (min if isinstance(domain, OneOf) else max)(map(_longest_required, domains.children(domain)), default=0)


def _fewest_members(domain: Domain) -> int:
    match domain:
        case Sequences(element, _, shortest):
            return shortest * max(1, _fewest_members(element))
        case Fixed(items):
            return sum(map(_fewest_members, items))
        case OneOf(options):
            return min(map(_fewest_members, options))
    return 1
