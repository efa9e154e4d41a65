"""A time limit on a whole exchange. A socket's own timeout starts again with each byte, so a trickle outlasts it."""

import os
import socket
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Self

# An error's body is read only to be quoted.
_LARGEST_ERROR, _ERROR_SECONDS = 64 << 10, 5


class ReplyTooLarge(OSError):
    pass


class Deadline:
    """Shuts down the sockets that it watches when the time is up, which ends any read that is waiting on them."""

    def __init__(self, seconds: float) -> None:
        self.has_passed = False
        self._ends_at = time.monotonic() + seconds
        self._sockets: list[socket.socket] = []
        self._changed = threading.Condition()
        self._is_over = False

    def __enter__(self) -> Self:
        threading.Thread(target=self._await_end, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._is_over = True
            for watched in self._sockets:
                watched.close()
            self._changed.notify()

    def watch(self, connection: socket.socket) -> None:
        """It keeps a descriptor of its own, which stays valid when the connection is closed or wrapped in TLS."""
        with self._changed:
            self._sockets.append(socket.socket(fileno=os.dup(connection.fileno())))
            if self.has_passed:
                self._shut_down()

    def read_body(self, status: int, chunks: Iterable[bytes], largest: int) -> bytes:
        """Raises ReplyTooLarge or TimeoutError. Of an error's body it returns the start, since the status stands."""
        body = bytearray()
        if status >= 300:
            with self._changed:
                self._ends_at = min(self._ends_at, time.monotonic() + _ERROR_SECONDS)
                self._changed.notify()
            with suppress(Exception):
                self._read_into(body, chunks, _LARGEST_ERROR)
            return bytes(body[:_LARGEST_ERROR])
        self._read_into(body, chunks, largest)
        return bytes(body)

    def _read_into(self, body: bytearray, chunks: Iterable[bytes], largest: int) -> None:
        for chunk in chunks:
            body += chunk
            if len(body) > largest:
                raise ReplyTooLarge(f"the reply is over the limit of {largest >> 20} MiB")
        if self.has_passed:  # a body with no stated length looks whole when its socket is shut down
            raise TimeoutError

    def _await_end(self) -> None:
        with self._changed:
            while not self._is_over and (seconds := self._ends_at - time.monotonic()) > 0:
                self._changed.wait(seconds)
            if not self._is_over:
                self.has_passed = True
                self._shut_down()

    def _shut_down(self) -> None:
        for watched in self._sockets:
            with suppress(OSError):
                watched.shutdown(socket.SHUT_RDWR)
