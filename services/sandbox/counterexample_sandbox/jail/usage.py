"""What a process group is using right now."""

import os
import resource
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from counterexample_sandbox.jail import layers

MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024

# A named semaphore is a tiny file that is mapped and deleted, and one pool of processes has several.
_FREE_SEMAPHORES = 64


class Usage(NamedTuple):
    pids: tuple[int, ...] = ()
    cpu_seconds: float = 0.0  # of these processes and the children that they have waited for
    memory_bytes: int = 0
    threads: int = 0
    runnable: bool = False  # or waiting for a disk
    busiest_cpu_seconds: float = 0.0  # of any one process, without its children

    def plus(self, other: "Usage") -> "Usage":
        return Usage(
            self.pids + other.pids,
            self.cpu_seconds + other.cpu_seconds,
            self.memory_bytes + other.memory_bytes,
            self.threads + other.threads,
            self.runnable or other.runnable,
            max(self.busiest_cpu_seconds, other.busiest_cpu_seconds),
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
            try:  # for every process on the machine, many times a second, so `suppress` would double the cost
                if (group := os.getpgid(pid)) in totals:
                    totals[group] = totals[group].plus(read(pid))
            except OSError:  # it ended meanwhile
                pass
        return totals

    def with_every_thread(self, usage: Usage) -> Usage:
        """`measure` asks only each first thread whether it is runnable, and the JVM's always sleeps."""
        has_more = not usage.runnable and usage.threads > len(usage.pids)
        return usage._replace(runnable=True) if has_more and self._has_thread_in(usage, b"RD") else usage

    def wants_a_core(self, usage: Usage) -> bool:
        """Waiting for a disk does not count, since a parent that waits in vfork looks the same."""
        if not (self._has_proc and (usage.runnable or usage.threads > len(usage.pids))):
            return usage.runnable
        return self._has_thread_in(usage, b"R")

    def _has_thread_in(self, usage: Usage, states: bytes) -> bool:
        for pid in usage.pids if self._has_proc else ():
            with suppress(OSError, IndexError):
                for thread in os.listdir(f"/proc/{pid}/task"):
                    with open(f"/proc/{pid}/task/{thread}/stat", "rb", buffering=0) as file:
                        if file.read(2048).rpartition(b")")[2][1] in states:
                            return True
        return False

    def mapped_file_bytes(self, usage: Usage) -> int:
        """The most that one process has of its program and libraries. The kernel can drop such pages at any time."""
        return max((_bytes_in(f"/proc/{pid}/status", b"RssFile:") for pid in usage.pids if self._has_proc), default=0)

    def fair_memory_bytes(self, usage: Usage) -> int:
        """Leaves out mapped files, and counts once a page that processes share. Slow, so kept for a close call."""
        total = 0
        for pid in usage.pids if self._has_proc else ():
            with suppress(OSError):
                total += _bytes_in(f"/proc/{pid}/smaps_rollup", b"Pss_Anon:", b"Pss_Shmem:") or self._own_bytes(pid)
        return total if self._has_proc else usage.memory_bytes

    @staticmethod
    def _own_bytes(pid: int) -> int:
        """A first thread that has exited shows no memory, as when a JVM is ending, so another is asked."""
        status = f"/proc/{pid}/task/{[pid, *os.listdir(f'/proc/{pid}/task')][-1]}/status"
        # In this order, or a process that ends between the two readings would be charged for its libraries.
        mapped = _bytes_in(status, b"RssFile:")
        return max(0, _bytes_in(status, b"VmRSS:") - mapped)

    def deleted_file_bytes(self, usage: Usage, own: Iterable[str], largest_file: int) -> int:
        """Disk held by files that are open or mapped but no longer in its folders. Raises PermissionError."""
        mapped, opened = dict[int, bytes](), dict[int, int]()
        inside = [os.fsencode(f" {folder}/") for folder in own]
        for pid in usage.pids if self._has_proc else ():
            with suppress(FileNotFoundError, ProcessLookupError):
                # The first thread may have exited, and then shows nothing. One that is being reaped lists none.
                task = f"/proc/{pid}/task/{[pid, *os.listdir(f'/proc/{pid}/task')][-1]}"
                with open(f"{task}/maps", "rb") as maps:
                    lines = maps.read().splitlines()
                gone = (line for line in lines if line.endswith(b"(deleted)"))
                mapped |= {int(line.split()[4]): line for line in gone if any(folder in line for folder in inside)}
                for descriptor in os.listdir(f"{task}/fd") if lines else ():
                    with suppress(FileNotFoundError):
                        status = os.stat(f"{task}/fd/{descriptor}")
                        if status.st_nlink == 0 and stat.S_ISREG(status.st_mode):
                            opened[status.st_ino] = status.st_blocks * 512
        # Only a descriptor would tell a mapped file's size, so it counts as the largest that it could be.
        unsized = [line for number, line in mapped.items() if number not in opened]
        semaphores = min(_FREE_SEMAPHORES, sum(b"/sem." in line for line in unsized))
        return sum(opened.values()) + (len(unsized) - semaphores) * largest_file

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
        own, children = (sum(map(int, fields[at : at + 2])) * self._tick for at in (11, 13))
        return Usage((pid,), own + children, int(fields[21]) * self._page, int(fields[17]), fields[0] in b"RD", own)

    @staticmethod
    def _pages_of_a_live_thread(pid: int) -> bytes:
        """A process whose first thread has exited reports no memory, though its other threads run on."""
        thread = next((name for name in os.listdir(f"/proc/{pid}/task") if name != str(pid)), pid)
        with open(f"/proc/{pid}/task/{thread}/statm", "rb") as file:
            return file.read().split()[1]


def own_peak_bytes() -> int:
    """On Linux, `ru_maxrss` starts from the peak of whatever started this process, so /proc is asked first."""
    in_proc = _bytes_in("/proc/self/status", b"VmHWM:")
    return in_proc or resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * MAXRSS_BYTES


def _bytes_in(path: str, *rows: bytes) -> int:
    """The sum of those rows, in bytes; 0 if the file cannot be read."""
    try:
        with open(path, "rb") as file:
            return sum(int(line.split()[1]) << 10 for line in file if line.startswith(rows))
    except OSError:
        return 0


def _from_psutil(pid: int) -> Usage:
    import psutil

    try:
        process = psutil.Process(pid)
        with process.oneshot():
            cpu, own = sum(process.cpu_times()[:4]), sum(process.cpu_times()[:2])
            # macOS calls every live process "running", so ask only where the answer means something.
            runnable = not psutil.MACOS and process.status() == psutil.STATUS_RUNNING
            return Usage((pid,), cpu, process.memory_info().rss, process.num_threads(), runnable, own)
    except psutil.Error as error:
        raise ProcessLookupError from error
