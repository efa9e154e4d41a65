"""The `sitecustomize` of a Python submission that uses multiprocessing. It runs in the jail, on Python 3.8 or newer.

A run can have no socket but a pair, since any other could reach the machine's own. So a manager listens on a FIFO in
the run's folder, and workers are forked, where Python 3.14 would ask a server for them.
"""

# It builds on private parts of multiprocessing, which have no stubs.
# mypy: disable-error-code="attr-defined, misc"

import multiprocessing
import os
import select
from multiprocessing import connection, context, util

_NAME_BYTES = 16
_DIRECTIONS = ("up", "down")


class _Duplex(connection.Connection):
    def __init__(self, reading: int, writing: int) -> None:
        for descriptor in (reading, writing):
            os.set_blocking(descriptor, True)
        super().__init__(reading)
        self._outgoing = connection.Connection(writing, readable=False)

    def _send_bytes(self, data: bytes) -> None:
        self._outgoing._send_bytes(data)

    def _close(self) -> None:
        super()._close()
        self._outgoing.close()


class _Listener:
    """Each client makes two FIFOs and sends their name. No open waits, so a client that dies holds up nobody."""

    def __init__(self, address: object, *_: object) -> None:
        self._address, self._last_accepted = _as_path(address), None
        os.mkfifo(self._address)
        self._requests = os.open(self._address, os.O_RDWR)
        self._unlink = util.Finalize(self, os.unlink, args=(address,), exitpriority=0)

    def accept(self) -> _Duplex:
        name = os.read(self._requests, _NAME_BYTES).decode()
        up, down = (f"{self._address}.{name}.{direction}" for direction in _DIRECTIONS)
        writing = os.open(down, os.O_WRONLY | os.O_NONBLOCK)
        accepted = _Duplex(os.open(up, os.O_RDONLY | os.O_NONBLOCK), writing)
        for path in (up, down):
            os.unlink(path)
        os.write(writing, b"+")
        return accepted

    def close(self) -> None:
        os.close(self._requests)
        self._unlink()


def _connect(address: object) -> _Duplex:
    name = os.urandom(_NAME_BYTES // 2).hex()
    up, down = (f"{address}.{name}.{direction}" for direction in _DIRECTIONS)
    with open(os.open(_as_path(address), os.O_WRONLY | os.O_NONBLOCK), "wb") as requests:
        for path in (up, down):
            os.mkfifo(path)
        connected = _Duplex(os.open(down, os.O_RDONLY | os.O_NONBLOCK), os.open(up, os.O_RDWR))
        requests.write(name.encode())
    # Until the listener has opened its end, a read would find the end of the file.
    select.select([connected], [], [])
    os.read(connected.fileno(), 1)
    return connected


def _as_path(address: object) -> str:
    if not isinstance(address, str):
        raise PermissionError(f"a run has no network, so it cannot use the address {address}")
    return address


util.abstract_sockets_supported = False
connection.SocketListener, connection.SocketClient = _Listener, _connect
context._default_context._default_context = multiprocessing.get_context("fork")
