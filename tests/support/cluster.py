"""A real PostgreSQL and real services on loopback, started as on a server. The tests use them too."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, Self

import psutil

_PATIENCE_SECONDS = 120
_NOBODY = 65534


class Postgres:
    def __init__(self, *, durable: bool = True) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="counterexample-postgres-", dir="/tmp"))
        # It refuses to run as root. Popen's own `user` would fork, which is not safe beside gRPC's threads.
        self._as_user = ["setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups"] * (os.geteuid() == 0)
        self._password = os.urandom(12).hex()
        self._options = [] if durable else ["-c", "fsync=off", "-c", "shared_buffers=16MB"]
        self._names = count()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]

    def __enter__(self) -> Self:
        (self._folder / "password").write_text(self._password)
        (self._folder / "password").chmod(0o644)
        if self._as_user:
            os.chown(self._folder, _NOBODY, _NOBODY)
        flags = ["-D", "data", "-U", "owner", "--pwfile=password", "-A", "password", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run(
            [*self._as_user, _program("initdb"), *flags], cwd=self._folder, check=True, stdout=subprocess.DEVNULL
        )
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.crash()
        shutil.rmtree(self._folder)

    def start(self) -> None:
        import psycopg

        command = [_program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(self._port), "-k", ""]
        with (self._folder / "log").open("a") as log:
            self.process = subprocess.Popen([*self._as_user, *command, *self._options], cwd=self._folder, stderr=log)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(psycopg.OperationalError):
                query(self._url("postgres"), "SELECT 1")
                return
            time.sleep(0.05)
        raise RuntimeError(f"PostgreSQL did not start: {(self._folder / 'log').read_text()}")

    def crash(self) -> None:
        """An immediate shutdown: every connection is cut, and the next start recovers from the log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def new_database(self) -> str:
        """Returns its URL."""
        name = f"db{next(self._names)}"
        query(self._url("postgres"), f"CREATE DATABASE {name} STRATEGY FILE_COPY")
        return self._url(name)

    def _url(self, name: str) -> str:
        return f"postgresql://owner:{self._password}@127.0.0.1:{self._port}/{name}"


def query(url: str, statement: str) -> list[tuple[Any, ...]]:
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement.encode())
        return cursor.fetchall() if cursor.description else []


def _program(name: str) -> str:
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    if not (found := str(debian[-1]) if debian else shutil.which(name)):
        raise RuntimeError(f"{name} is missing; install PostgreSQL")
    return found


def has_postgres() -> bool:
    with suppress(RuntimeError):
        return bool(_program("initdb"))
    return False


class Service:
    """It starts at once, and `address` waits for it."""

    def __init__(self, name: str, settings: Mapping[str, str], *flags: str, listen: str = "127.0.0.1:0") -> None:
        ours = ("COUNTEREXAMPLE_", "NEBIUS_", "TAVILY_")
        kept = {key: value for key, value in os.environ.items() if key.endswith("_PYTHON") or not key.startswith(ours)}
        self._folder = Path(tempfile.mkdtemp(prefix="counterexample-service-"))
        with (self._folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", f"counterexample_{name}", "--listen", listen, *flags],
                stdout=subprocess.PIPE,
                stderr=log,
                env={**kept, "COUNTEREXAMPLE_HOME": str(self._folder), "GRPC_VERBOSITY": "none", **settings},
                text=True,
            )
        self._announced: dict[str, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self.process.communicate()
        shutil.rmtree(self._folder)

    @property
    def address(self) -> str:
        return self.announced("ready")

    @property
    def log(self) -> str:
        return (self._folder / "log").read_text()

    def announced(self, word: str) -> str:
        assert self.process.stdout
        while word not in self._announced:
            if not (line := self.process.stdout.readline()):
                raise RuntimeError(f"the service stopped: {self._announced} {self.log}")
            first, _, rest = line.strip().partition(" ")
            self._announced[first] = rest
        return self._announced[word]

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


def cpu_seconds(pid: int) -> float:
    """Of a process and all its descendants, those that have ended included."""
    total, root = 0.0, psutil.Process(pid)
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total
