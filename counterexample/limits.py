"""Limits on input that both the client and the orchestrator enforce."""

from counterexample.errors import InvalidInput

MAX_FILE_BYTES = 1 << 20


def check_file_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InvalidInput(f"{name} is over the limit of 1 MiB for one file")
