"""Prime numbers."""

from collections.abc import Iterator
from itertools import chain

from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Domain, Integers
from counterexample_orchestrator.spec.structures.structure import Structure

# Miller and Rabin's test is exact with these bases for every number below the limit.
_BASES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41)
_LIMIT = 3 * 10**24
_WIDEST_GAP = 2000


def is_prime(number: int) -> bool:
    if not 2 <= number < _LIMIT or any(number % base == 0 for base in _BASES):
        return number in _BASES
    twos = ((number - 1) & (1 - number)).bit_length() - 1
    odd = (number - 1) >> twos
    return all(
        pow(base, odd, number) == 1 or any(pow(base, odd << shift, number) == number - 1 for shift in range(twos))
        for base in _BASES
    )


def _nearest(domain: Domain, number: int) -> int:
    fits = domains.checker(domain if isinstance(domain, Integers) else Integers())
    start = min(max(number, 2), _LIMIT)
    near = chain(range(start, max(1, start - _WIDEST_GAP), -1), range(start, start + _WIDEST_GAP))
    return next((candidate for candidate in near if fits(candidate) and is_prime(candidate)), number)


def _small_primes(number: int) -> Iterator[int]:
    return (base for base in _BASES if base < number)


STRUCTURES = (Structure(is_prime, "is_prime(n): n is a prime", _nearest, shrink=_small_primes),)
