"""The entry point. It starts the services first, so that they load while the rest of the CLI does."""

import gc
import os
import signal
import sys
from contextlib import suppress

from counterexample.cli.connection import Connection

_INTERRUPTED = 130


def main() -> None:
    gc.disable()  # a command is short, and collecting during imports would slow its start
    os.environ.setdefault("GRPC_VERBOSITY", "none")
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    # pydantic would read every installed package's metadata in search of plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    connection = Connection()
    try:
        connection.anticipate(sys.argv[1:])
        from counterexample.cli.app import run

        gc.enable()
        code = run(connection)
    except KeyboardInterrupt:
        code = _INTERRUPTED
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        connection.close()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(code)  # the interpreter's own shutdown takes a tenth of a second and has nothing to save
