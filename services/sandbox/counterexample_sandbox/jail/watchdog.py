"""One run as the launcher sees it: its limits, its killing and its reaping."""

import os
import signal
import time
from contextlib import suppress

from counterexample_sandbox.jail import folders, uids
from counterexample_sandbox.jail.messages import Ending, EndReason, Limits
from counterexample_sandbox.jail.usage import MAXRSS_BYTES, Meter, Usage, own_peak_bytes

_DISK_POLL_SECONDS = 0.1
# Counting a large project ten times a second would take a core, and keep the launcher from all other runs.
_ENTRIES_AT_FULL_RATE, _SECONDS_PER_FURTHER_ENTRY = 5000, 1e-4
_MOST_TIMES_HIDDEN = 5
_IDLE_POLL_SECONDS = 0.05
# However busy the machine, a run ends after this many times its limit on the wall clock.
_MOST_STRETCH = 30


class Watchdog:
    def __init__(self, group: int, own: folders.Own, is_mounted: bool, limits: Limits, uid: int | None) -> None:
        self.group = group
        self._own = own
        self._seen_as = folders.PLACES if is_mounted else own
        self._limits = limits
        self._uid = uid
        further_entries = min(max(0, limits.given_entries - _ENTRIES_AT_FULL_RATE), _ENTRIES_AT_FULL_RATE)
        self._disk_poll_seconds = _DISK_POLL_SECONDS + further_entries * _SECONDS_PER_FURTHER_ENTRY
        self._has_forked = False
        self._times_hidden = 0
        self._started = self._disk_checked = self._idle_checked = time.monotonic()
        self._reason: EndReason | None = None
        self._status: int | None = None  # of the first process
        self._wall_seconds = self._idle_seconds = 0.0
        self._reaped_cpu = self._cpu_seconds = 0.0
        self._peak_memory = self._mapped_files = 0

    @property
    def dying(self) -> bool:
        return self._status is not None

    def check(self, usage: Usage, meter: Meter) -> None:
        now = time.monotonic()
        self._has_forked |= len(usage.pids) > 1
        cpu = usage.busiest_cpu_seconds if self._limits.cpu_per_process else self._reaped_cpu + usage.cpu_seconds
        self._cpu_seconds = max(self._cpu_seconds, cpu)
        memory = usage.memory_bytes
        if memory > self._limits.memory_bytes // 4:
            self._mapped_files = max(self._mapped_files, meter.mapped_file_bytes(usage))
        if memory > self._limits.memory_bytes:
            with uids.looking_as(self._uid):
                memory = meter.fair_memory_bytes(usage)
        self._peak_memory = max(self._peak_memory, memory)
        if memory > self._limits.memory_bytes:
            self.kill("memory_limit")
        elif self._cpu_seconds > self._limits.cpu_seconds:
            self.kill("cpu_limit")
        elif self._own_seconds(usage, meter, now) > self._limits.wall_seconds:
            self.kill("wall_limit")
        elif usage.threads > self._limits.processes and self._uid is None:
            self.kill("process_limit")
        elif now - self._disk_checked > self._disk_poll_seconds:
            self._disk_checked = now
            if self._bytes_used() + self._deleted_bytes(usage, meter) > self._limits.disk_bytes:
                self.kill("disk_limit")

    def _own_seconds(self, usage: Usage, meter: Meter, now: float) -> float:
        """The time that the run has worked or slept. Time spent waiting for a core is the machine's."""
        if now - self._idle_checked > _IDLE_POLL_SECONDS:
            self._idle_seconds += 0 if meter.wants_a_core(usage) else now - self._idle_checked
            self._idle_checked = now
        elapsed, worked = now - self._started, self._reaped_cpu + usage.cpu_seconds
        return max(elapsed / _MOST_STRETCH, min(elapsed, self._idle_seconds + worked))

    def _bytes_used(self) -> float:
        box, *scratch = self._own
        return folders.bytes_used(box, self._limits.given_entries) + sum(map(folders.bytes_used, scratch))

    def _deleted_bytes(self, usage: Usage, meter: Meter) -> float:
        """A process is closed to us for a moment as it starts or ends. One that stays so is hiding."""
        try:
            with uids.looking_as(self._uid):
                deleted = meter.deleted_file_bytes(usage, self._seen_as, self._limits.file_bytes)
        except PermissionError:
            self._times_hidden += 1
            return float("inf") if self._times_hidden > _MOST_TIMES_HIDDEN else 0
        self._times_hidden = 0
        return deleted

    def kill(self, reason: EndReason) -> None:
        if not self.dying:
            self._reason = self._reason or reason
        signal_group(self.group, signal.SIGKILL)

    def reap(self) -> Ending | None:
        """Collects the processes that have ended. Returns the ending once none is left."""
        with suppress(ChildProcessError):
            while True:
                pid, status, used = os.wait4(-self.group, os.WNOHANG)
                if pid == 0:
                    break
                self._reaped_cpu += used.ru_utime + used.ru_stime
                self._peak_memory = max(self._peak_memory, used.ru_maxrss * MAXRSS_BYTES)
                if pid == self.group:
                    self._status, self._wall_seconds = status, time.monotonic() - self._started
        if self._status is None or signal_group(self.group, signal.SIGKILL):
            return None
        return self._ending(self._status)

    def _ending(self, status: int) -> Ending:
        fatal_signal = os.WTERMSIG(status) if os.WIFSIGNALED(status) else 0
        exit_code = 0 if fatal_signal else os.WEXITSTATUS(status)
        # What is reaped includes the children's time.
        is_apart = self._limits.cpu_per_process and self._has_forked
        cpu_seconds = self._cpu_seconds if is_apart else max(self._cpu_seconds, self._reaped_cpu)
        reason = self._reason or self._limit_broken_between_polls(fatal_signal, cpu_seconds)
        reason = reason or ("signalled" if fatal_signal else "exited")
        return Ending(reason, exit_code, fatal_signal, cpu_seconds, self._wall_seconds, self._peak_memory)

    def _limit_broken_between_polls(self, fatal_signal: int, cpu_seconds: float) -> EndReason | None:
        if cpu_seconds > self._limits.cpu_seconds:
            return "cpu_limit"
        # A run's peak counts the copy of the launcher that it began as.
        if self._peak_memory > self._limits.memory_bytes + self._mapped_files and self._peak_memory > own_peak_bytes():
            return "memory_limit"
        if fatal_signal == signal.SIGXFSZ or self._bytes_used() > self._limits.disk_bytes:
            return "disk_limit"
        return None


def signal_group(group: int, number: int) -> bool:
    """Returns whether the group still had a member."""
    if group <= 1:
        raise ValueError(f"{group} is not a run's process group")
    try:
        os.killpg(group, number)
    except (ProcessLookupError, PermissionError):  # macOS says EPERM when only zombies are left
        return False
    return True
