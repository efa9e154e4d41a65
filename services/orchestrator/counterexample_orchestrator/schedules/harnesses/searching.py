"""The search, and what may be claimed of the schedules that it meets."""

from __future__ import annotations

import time
from collections import Counter
from typing import Any

from .machine import MOST_STEPS, NO_RACE, STRATEGIES, UNORDERED, WITNESSED, Machine, Outcome, Schedule, Terms

# The first schedule may be long. It shows how long the others need, or that the program never ends.
_LEAST_STEPS, _ENDLESS_STEPS = 20_000, 5_000
# Some programs always exit with a code, poll, or wait for work. That is a failure only if another schedule passes.
_DOUBTFUL = (Outcome.EXIT_CODE, Outcome.SPINS, Outcome.IDLE)
# Where a program can end in _LEAST_STEPS, schedules that do not are played out until timers alone have run this often.
IDLE_ROUNDS = 30_000
_MOST_PLAYED_OUT, _PLAYED_OUT_STEPS = 20, 2_000_000
# Each pair of call stacks that races is one. Many of them are the same race to the user.
MOST_RACES = 128
# A search is saturated once it has met no new behaviour for the greatest of: this many schedules, this many times as
# many as it had run before, and this many for each step of each thread, which PCT needs to try each preemption.
_QUIET_SCHEDULES, _QUIET_FACTOR, _QUIET_FOR_A_STEP = 500, 3, 10


class Progress:
    def __init__(self) -> None:
        self.step = "building"
        self.schedules = 0


class Search:
    def __init__(
        self,
        machine: Machine,
        seed: int,
        most_steps: int = 0,
        *,
        looks_for_races: bool = True,
        may_be_weak: bool = False,
        claims_every_race: bool = False,
    ) -> None:
        self.machine = machine
        self.failure: Schedule | None = None
        self.found_by = ""
        # By key, in the order in which they were met. The best evidence of each is kept.
        self.races: dict[int, Schedule] = {}
        self.may_be_weak = may_be_weak
        self.unsupported: Schedule | None = None
        self.doubtful: dict[Outcome, tuple[Schedule, str]] = {}
        # It failed, but only because a long timeout ended while other threads could still run.
        self.hasty: Schedule | None = None
        self.may_be_hasty = True
        self._plays_left = _MOST_PLAYED_OUT
        self.count = 0
        self.seconds = 0.0
        self.totals: dict[str, Any] = {}
        self._claims_every_race = claims_every_race
        self._last_new_race = 0
        self._seed = seed
        self._most_steps = most_steps
        self._race_level = UNORDERED if looks_for_races else NO_RACE

    @property
    def outcomes(self) -> Counter[Outcome]:
        return Counter(dict(zip(Outcome, self.totals["outcomes"])))

    @property
    def is_endless(self) -> bool:
        """Whether the program would go on, or wait for work, for ever on real threads."""
        outcomes = self.outcomes
        unending = outcomes[Outcome.CUT_OFF] + outcomes[Outcome.SPINS] + outcomes[Outcome.IDLE]
        return bool(unending and not outcomes[Outcome.PASSED])

    @property
    def finished(self) -> int:
        """The schedules that ran to the program's end, with no failure."""
        return self.outcomes[Outcome.PASSED] + self.outcomes[Outcome.IDLE]

    @property
    def _saturation(self) -> int:
        """The count at which to stop if no more is learned. It never falls, so batches of any size come to the same."""
        # Once a race has settled the verdict, only another race is news.
        is_settled = self._claims_every_race and any(race.race_level == WITNESSED for race in self.races.values())
        last_new = self._last_new_race if is_settled else self.totals["last_new"]
        size = self.totals["threads"] * self.totals["traced_steps"]
        return int(last_new + max(_QUIET_SCHEDULES, _QUIET_FACTOR * last_new, _QUIET_FOR_A_STEP * size))

    @property
    def is_saturated(self) -> bool:
        """Schedules that are cut off all look alike, however much more there is to see."""
        return bool(self.count) and self.count >= self._saturation and not self.outcomes[Outcome.CUT_OFF]

    def run(self, schedules: int, seconds: float, progress: Progress, *, may_stop_early: bool = False) -> None:
        """Until this many have run in all. A race does not end it, since a failure tells more."""
        began = time.monotonic()
        while self.count < schedules and not (
            self.failure or self.unsupported or (may_stop_early and self.is_saturated)
        ):
            stops = [outcome for outcome in Outcome if outcome > Outcome.CUT_OFF and outcome not in self.doubtful]
            if self.count and self.outcomes[Outcome.PASSED] and self._plays_left and self._most_steps <= _LEAST_STEPS:
                stops.append(Outcome.CUT_OFF)
            is_nearing_end = may_stop_early and self.count and self.count < self._saturation
            if schedule := self._batch(
                min(schedules, self._saturation) if is_nearing_end else schedules, stops, self._race_level
            ):
                self._consider(self.machine.judged(schedule, self.may_be_hasty))
            if self.doubtful and self.outcomes[Outcome.PASSED] and not self.failure:
                self.failure, self.found_by = next(iter(self.doubtful.values()))
            progress.schedules = self.count
            if time.monotonic() - began > seconds or self.totals["threads"] == 1:
                break
        self.seconds += time.monotonic() - began

    def take_census(self, schedules: int, seconds: float) -> dict[str, Any]:
        """Runs on past failures, and counts what the schedules that pass execute."""
        deadline = time.monotonic() + seconds
        self.may_be_hasty = False
        while self.count < schedules and (not self.count or time.monotonic() < deadline):
            if self._batch(schedules, [Outcome.UNSUPPORTED], NO_RACE, takes_census=True):
                break
        return self.machine.ask("census")

    def summary(self) -> dict[str, Any]:
        """With the names of ScheduleSearch's fields."""
        counts = zip(STRATEGIES, self.totals["strategies"])
        return {
            "schedules": self.count,
            "finished": self.finished,
            "seconds": self.seconds,
            "strategies": [{"strategy": name, "schedules": count} for name, count in counts if count],
            "behaviours": self.totals["behaviours"],
            "last_new_behaviour": self.totals["last_new"] + 1,
            "weak_memory_schedules": self.totals["weak_schedules"],
            "found_by": self.found_by,
            "threads": self.totals["threads"],
            "steps": min(self.totals["most_steps"], self._most_steps),
            "cut_off": self.outcomes[Outcome.CUT_OFF] + self.outcomes[Outcome.SPINS] * (not self.failure),
        }

    def _batch(
        self, schedules: int, stops: list[Outcome], race_level: int, takes_census: bool = False
    ) -> Schedule | None:
        count, steps = (schedules - self.count, self._most_steps) if self.count else (1, self._most_steps or MOST_STEPS)
        # The first schedule must run to its end, to show how long the program is.
        races = race_level * bool(self.count)
        settings = sum(1 << outcome for outcome in stops), races, self.may_be_hasty, self.may_be_weak, takes_census
        self.totals = self.machine.ask("search", self._seed, self.count, count, steps, *settings)
        self.count, last = self.totals["next"], Schedule.of(self.totals)
        if not self._most_steps:
            needed = min(max(_LEAST_STEPS, 4 * last.ticks), MOST_STEPS)
            self._most_steps = _ENDLESS_STEPS if last.outcome == Outcome.CUT_OFF else needed
        return last if self.totals["stopped"] else None

    def _consider(self, schedule: Schedule) -> None:
        strategy = STRATEGIES[self.totals["strategy"]]
        if schedule.outcome == Outcome.UNSUPPORTED:
            self.unsupported = schedule
        elif schedule.outcome == Outcome.CUT_OFF:
            self._play_out(schedule, strategy)
        elif not schedule.is_failure:
            self.hasty = self.hasty or (None if schedule.outcome == Outcome.IDLE else schedule)
            self.may_be_hasty = False
        elif schedule.outcome == Outcome.RACE:
            self.races[schedule.race], self._last_new_race = schedule, self.count
            self._race_level = self._race_level if len(self.races) < MOST_RACES else NO_RACE
        elif schedule.outcome in _DOUBTFUL:
            self.doubtful[schedule.outcome] = schedule, strategy
        else:
            self.failure, self.found_by = schedule, strategy

    def _play_out(self, cut: Schedule, strategy: str) -> None:
        terms = Terms(_PLAYED_OUT_STEPS, memory_model=cut.memory_model, idle_rounds=IDLE_ROUNDS)
        ended = self.machine.follow(cut.segments, terms)
        self._plays_left = 0 if ended.outcome == Outcome.CUT_OFF else self._plays_left - 1
        if ended.is_failure and ended.lingers and not cut.was_hasty:
            self.failure, self.found_by = ended, strategy
