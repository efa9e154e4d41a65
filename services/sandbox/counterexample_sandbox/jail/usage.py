"""What a process group is using right now."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from counterexample_sandbox.jail import layers


class Usage(NamedTuple):
    pids: tuple[int, ...] = ()
    cpu_seconds: float = 0.0  # of these processes and the children that they have waited for
    memory_bytes: int = 0
    threads: int = 0
    runnable: bool = False

    def plus(self, other: "Usage") -> "Usage":
        return Usage(
            self.pids + other.pids,
            self.cpu_seconds + other.cpu_seconds,
            self.memory_bytes + other.memory_bytes,
            self.threads + other.threads,
            self.runnable or other.runnable,
        )


class Meter:
    """Reads /proc where there is one, which spares the launcher psutil's import; psutil elsewhere."""

    def __init__(self) -> None:
        self._has_proc = os.path.exists("/proc/self/stat") and "proc" not in layers.switched_off()
        self._tick = 1 / os.sysconf("SC_CLK_TCK")
        self._page = os.sysconf("SC_PAGE_SIZE")

    def measure(self, *groups: int) -> dict[int, Usage]:
        totals = dict.fromkeys(groups, Usage())
        read = self._from_proc if self._has_proc else _from_psutil
        for pid in self._pids():
            with suppress(OSError):  # it ended meanwhile
                if (group := os.getpgid(pid)) in totals:
                    totals[group] = totals[group].plus(read(pid))
        return totals

    def fair_memory_bytes(self, usage: Usage) -> int:
        """Counts a page that forked processes share once. Slow, so kept for a group that seems over its limit."""
        if not self._has_proc or len(usage.pids) < 2:
            return usage.memory_bytes
        total = 0
        for pid in usage.pids:
            try:
                with open(f"/proc/{pid}/smaps_rollup", "rb") as rollup:
                    total += sum(int(line.split()[1]) * 1024 for line in rollup if line.startswith(b"Pss:"))
            except OSError:
                with suppress(OSError):
                    total += self._from_proc(pid).memory_bytes
        return total

    def deleted_file_bytes(self, usage: Usage) -> int:
        """Disk held by files that are open but no longer in any folder."""
        sizes = {}
        for pid in usage.pids if self._has_proc else ():
            with suppress(OSError):
                for descriptor in os.listdir(f"/proc/{pid}/fd"):
                    status = os.stat(f"/proc/{pid}/fd/{descriptor}")
                    if status.st_nlink == 0 and stat.S_ISREG(status.st_mode):
                        sizes[status.st_ino] = status.st_blocks * 512
        return sum(sizes.values())

    def _pids(self) -> Iterator[int]:
        if self._has_proc:
            return (int(name) for name in os.listdir("/proc") if name.isdigit())
        import psutil

        return iter(psutil.pids())

    def _from_proc(self, pid: int) -> Usage:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
            fields = file.read(2048).rpartition(b")")[2].split()
        if not fields:
            raise ProcessLookupError
        if fields[0] == b"Z" and int(fields[17]) > 1:
            fields[21] = self._pages_of_a_live_thread(pid)
        cpu = sum(map(int, fields[11:15])) * self._tick
        return Usage((pid,), cpu, int(fields[21]) * self._page, int(fields[17]), fields[0] in b"RD")

    @staticmethod
    def _pages_of_a_live_thread(pid: int) -> bytes:
        """A process whose first thread has exited reports no memory, though its other threads run on."""
        thread = next((name for name in os.listdir(f"/proc/{pid}/task") if name != str(pid)), pid)
        with open(f"/proc/{pid}/task/{thread}/statm", "rb") as file:
            return file.read().split()[1]


def _from_psutil(pid: int) -> Usage:
    import psutil

    try:
        process = psutil.Process(pid)
        with process.oneshot():
            cpu = sum(process.cpu_times()[:4])
            # macOS calls every live process "running", so ask only where the answer means something.
            runnable = not psutil.MACOS and process.status() == psutil.STATUS_RUNNING
            return Usage((pid,), cpu, process.memory_info().rss, process.num_threads(), runnable)
    except psutil.Error as error:
        raise ProcessLookupError from error
