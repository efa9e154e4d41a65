"""The Linux calls that Python's standard library lacks. Elsewhere each raises OSError."""

import ctypes
import errno
import os
import sys

PR_SET_PDEATHSIG = 1
PR_SET_SECCOMP = 22
PR_SET_CHILD_SUBREAPER = 36
PR_SET_NO_NEW_PRIVS = 38

_CAPABILITY_HEADER = (0x20080522).to_bytes(4, sys.byteorder) + bytes(4)  # version 3, this process

_libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: int | bytes | None) -> int:
    if sys.platform != "linux":
        raise OSError(errno.ENOSYS, "this is not Linux")
    words = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    result: int = getattr(_libc, function)(*words)
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
    return result


def prctl(option: int, first: int, second: int | bytes = 0) -> None:
    call("prctl", option, first, second, 0, 0)


def capabilities() -> int:
    """The first 32 effective capabilities, as a bit mask."""
    sets = ctypes.create_string_buffer(24)
    call("capget", _CAPABILITY_HEADER, ctypes.addressof(sets))
    return int.from_bytes(sets.raw[:4], sys.byteorder)


def drop_capabilities() -> None:
    call("capset", _CAPABILITY_HEADER, bytes(24))
