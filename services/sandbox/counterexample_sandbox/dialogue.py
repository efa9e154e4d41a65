"""Relaying between a solution and an interactor, and telling who is to blame when it goes wrong."""

import time
from collections.abc import Callable, Generator, Iterator
from typing import Literal

from counterexample_sandbox.pipes import pump_together
from counterexample_sandbox.sides import Activity, Side
from counterexample_sandbox.transcripts import Transcript, shorten

Conclusion = Literal[
    "interactor_ended",
    "interactor_stuck",
    "solution_failed",
    "too_many_queries",
    "unflushed",
    "unfinished_line",
    "unanswered",
    "silent",
]

_LOOK_SECONDS = 0.003
# How long a program must stay so before it counts as waiting: the less we can see, the longer.
_BLOCKED_SECONDS, _READING_SECONDS, _LEAST_INTERACTOR_SLEEP = 0.01, 0.25, 0.5
# Closing a pipe wakes its reader at once, so this needs only a few looks.
_REACTION_SECONDS = 0.03
_LONGEST_REACTION_SECONDS = 0.5


class Dialogue:
    """Each step is short, so that the caller can report or give up between any two."""

    def __init__(self, solution: Side, interactor: Side, idle_seconds: float, most_queries: int | None) -> None:
        self.conclusion: Conclusion = "interactor_ended"
        self.unflushed = ""
        self._solution = solution
        self._interactor = interactor
        self._idle_seconds = idle_seconds
        self._transcript = Transcript(most_queries)
        self._bytes_heard: int | None = None
        self._has_begun = False

    def steps(self) -> Iterator[None]:
        self.conclusion = yield from self._conclude()

    def transcript(self) -> str:
        if self._interactor.stop().succeeded and self._solution.stop().succeeded:
            return ""
        extra = self._transcript.extra_query if self.conclusion == "too_many_queries" else b""
        return self._transcript.text(self._bytes_heard or 0, extra)

    def _conclude(self) -> Generator[None, None, Conclusion]:
        solution, interactor = self._solution, self._interactor
        yield from self._relay(lambda: interactor.ended)
        self._bytes_heard = interactor.bytes_read()
        if not interactor.ended:
            if interactor.unread_bytes():
                return "interactor_stuck"
            if self._transcript.extra_query:
                return "too_many_queries"
            if not solution.ended:
                return (yield from self._explain_standstill())
            if not solution.stop().succeeded:
                return "solution_failed"
            interactor.close_input()
            yield from self._relay(lambda: interactor.ended)
            if not interactor.ended:
                return "interactor_stuck"
        if not interactor.stop().succeeded:
            return "interactor_ended"
        yield from self._relay(lambda: solution.ended or not (interactor.output or solution.is_sending))
        solution.close_input()
        yield from self._relay(lambda: solution.ended)
        return "interactor_ended" if solution.stop("wall_limit").succeeded else "solution_failed"

    def _relay(self, is_over: Callable[[], bool]) -> Iterator[None]:
        """Until it is over, or all who could still speak are waiting."""
        quiet, looked_at = 0.0, time.monotonic()
        patience = float("inf")
        while True:
            yield
            has_moved = self._pass_on()
            if is_over() or (quiet > patience and not has_moved):
                return
            now = time.monotonic()
            if has_moved:
                quiet, patience, looked_at = 0.0, float("inf"), now
            elif now - looked_at >= _LOOK_SECONDS:
                patience = self._patience()
                # Capped, so that a laptop's sleep or a frozen machine is not blamed on anyone.
                quiet += min(now - looked_at, 3 * _LOOK_SECONDS) if patience < float("inf") else 0
                looked_at = now
            pump_together((self._solution, self._interactor), _LOOK_SECONDS)

    def _pass_on(self) -> bool:
        solution, interactor, transcript = self._solution, self._interactor, self._transcript
        solution.keep_within_limits()
        interactor.keep_within_limits()
        has_moved = False
        if interactor.output and (not solution.is_sending or solution.ended or interactor.ended):
            said = interactor.take()
            transcript.add("<", said)
            if not solution.ended:
                solution.send(said)
            has_moved = self._has_begun = True
        # The interactor has the first word if it wants it, or the transcript's order would depend on who starts faster.
        if solution.output and not self._has_begun:
            self._has_begun = interactor.ended or interactor.activity() != "busy"
            interactor.pump(0)
            if interactor.output:
                return self._pass_on()
        is_heard = self._has_begun and self._bytes_heard is None and not (interactor.ended or transcript.extra_query)
        if solution.output and is_heard and not interactor.is_sending:
            if said := transcript.allowed_part(solution.take()):
                transcript.add(">", said)
                interactor.send(said)
            has_moved = True
        return has_moved

    def _patience(self) -> float:
        """How long things may stay as they are now."""
        solution, interactor = self._solution, self._interactor
        waits = [0.0]
        if not interactor.ended:
            waits.append(_waiting_time(interactor.activity(), max(self._idle_seconds, _LEAST_INTERACTOR_SLEEP)))
        if not solution.ended and (interactor.ended or not self._transcript.extra_query) and max(waits) < float("inf"):
            waits.append(_waiting_time(solution.activity(), self._idle_seconds))
        return max(waits)

    def _explain_standstill(self) -> Generator[None, None, Conclusion]:
        """Whoever was waiting for input wakes when there can be no more."""
        solution, transcript = self._solution, self._transcript
        if not (self._interactor.activity() in ("blocked", "reading") or (yield from _wakes(self._interactor))):
            return "interactor_stuck"
        was_reading = solution.activity() in ("blocked", "reading")
        if solution.unread_bytes() or not ((yield from _wakes(solution)) or was_reading):
            solution.stop("wall_limit")
            return "solution_failed"
        if transcript.last_speaker == ">":
            return "unfinished_line" if transcript.ends_within_line else "unanswered"
        self.unflushed = shorten(solution.take().strip().partition(b"\n")[0])
        return "unflushed" if self.unflushed else "silent"


def _waiting_time(activity: Activity, longest_sleep: float) -> float:
    return {"busy": float("inf"), "blocked": _BLOCKED_SECONDS, "reading": _READING_SECONDS}.get(activity, longest_sleep)


def _wakes(side: Side) -> Generator[None, None, bool]:
    """Closes its stdin, and tells whether it then prints, ends or sets to work."""
    side.close_input()
    quiet, cpu_seconds = 0.0, side.process.usage().cpu_seconds
    while not (side.ended or side.output.strip()) and quiet < _REACTION_SECONDS:
        yield
        pump_together((side,), _LOOK_SECONDS)
        side.keep_within_limits()
        if side.process.usage().cpu_seconds - cpu_seconds > _LONGEST_REACTION_SECONDS:
            return True
        quiet += _LOOK_SECONDS if side.activity() != "busy" else 0
    return quiet < _REACTION_SECONDS
