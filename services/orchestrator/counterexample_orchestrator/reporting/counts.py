"""Which inputs have been tried, and how many."""

import zlib
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import compress

from counterexample_orchestrator.search.lanes import Family

_MOST_EXACT = 1_000_000
_FILTER_BITS = 1 << 28


class RequestSet:
    """The set is exact for a million requests.

    After that its memory stays fixed, and it takes some new inputs for old.
    """

    def __init__(self) -> None:
        self._exact: set[int] = set()
        self._filter = bytearray()

    @property
    def is_exact(self) -> bool:
        return not self._filter

    def __contains__(self, request: bytes) -> bool:
        if hash(request) in self._exact:
            return True
        byte, bit = divmod(zlib.crc32(request) % _FILTER_BITS, 8)
        return bool(self._filter and self._filter[byte] >> bit & 1)

    def add_all(self, requests: Collection[bytes]) -> list[bytes]:
        """Returns those that were known already. The requests must differ from one another."""
        if len(self._exact) + len(requests) > _MOST_EXACT:
            return [request for request in requests if not self.add(request)]
        keys = list(map(hash, requests))
        known = list(compress(requests, map(self._exact.__contains__, keys)))
        self._exact.update(keys)
        return known

    def add(self, request: bytes) -> bool:
        """Returns whether the request is new."""
        key = hash(request)
        if key in self._exact:
            return False
        if len(self._exact) < _MOST_EXACT:
            self._exact.add(key)
            return True
        self._filter = self._filter or bytearray(_FILTER_BITS // 8)
        byte, bit = divmod(zlib.crc32(request) % _FILTER_BITS, 8)
        was_set = self._filter[byte] >> bit & 1
        self._filter[byte] |= 1 << bit
        return not was_set


class InputCounts:
    def __init__(self, max_runs: int = 0, *, shrinks_freely: bool = False) -> None:
        self.shrinks_freely = shrinks_freely  # Or else shrinking stops at `max_runs` too.
        self.families = Counter[Family]()
        self.found_by: Family | None = None
        self.answers_compared = 0
        self.oracle_silent = 0
        # Shrinking's inputs are kept apart: it looks for one failure only, so the search still has to try them.
        self.offered = RequestSet()
        self.shrunk: set[bytes] = set()
        # Offered, but not yet run or counted, at the time when a suspect interrupted the search.
        self._waiting: set[bytes] = set()
        # Never to be run: skipped examples, and those on which the reference and the statement disagree.
        self.barred: set[bytes] = set()
        self._max_runs = max_runs

    @property
    def inputs(self) -> int:
        return self.families.total()

    @property
    def runs_left(self) -> int:
        return self._max_runs - self.inputs

    def count(self, family: Family, inputs: int, compared: int, silent: int) -> None:
        self.families[family] += inputs
        self.answers_compared += compared
        self.oracle_silent += silent

    def interrupt(self, waiting: Iterable[bytes]) -> None:
        """A failure has stopped the search, with these requests offered and not yet counted."""
        self._waiting = set(waiting)

    def count_shrinking(self, request: bytes, compared: bool, silent: bool) -> None:
        """An input is counted once, whether the search or the shrinker ran it first."""
        if request not in self.shrunk and (request in self._waiting or request not in self.offered):
            self.shrunk.add(request)
            self.count("shrinking", 1, compared, silent)

    def credit(self, family: Family) -> None:
        """This family gave the input that became the counterexample."""
        self.found_by = family
