"""Which of the servers that share a database are alive.

Each holds a seat: one locked byte of a file, which the kernel frees however the server dies. So a restart knows at
once that the work marked with a free seat is its to do, with no lease to wait out.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path


class Seats:
    def __init__(self, lock_file: Path) -> None:
        self._file = os.open(lock_file, os.O_RDWR | os.O_CREAT, 0o600)
        self.ours = next(filter(self._take, count()))

    @contextmanager
    def if_vacant(self, seat: int) -> Iterator[bool]:
        """Holds another's seat meanwhile, so that only one server takes over its work."""
        is_vacant = seat != self.ours and self._take(seat)
        try:
            yield is_vacant
        finally:
            if is_vacant:
                fcntl.lockf(self._file, fcntl.LOCK_UN, 1, seat)

    def _take(self, seat: int) -> bool:
        try:
            fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, seat)
        except (BlockingIOError, PermissionError):
            return False
        return True
