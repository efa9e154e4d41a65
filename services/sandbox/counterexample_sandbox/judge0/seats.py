"""Which of the servers that share a database are alive.

Each holds a seat: one locked byte of a file, which the kernel frees however the server dies. So a restart knows at
once that the work marked with a free seat is its to do, with no lease to wait out.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from counterexample_sandbox.jail import locks


class Seats:
    def __init__(self, lock_file: Path) -> None:
        self._file = os.open(lock_file, os.O_RDWR | os.O_CREAT, 0o600)
        self.ours = next(seat for seat in count() if locks.take(self._file, seat))

    @contextmanager
    def if_vacant(self, seat: int) -> Iterator[bool]:
        """Holds another's seat meanwhile, so that only one server takes over its work."""
        is_vacant = seat != self.ours and locks.take(self._file, seat)
        try:
            yield is_vacant
        finally:
            if is_vacant:
                locks.release(self._file, seat)
