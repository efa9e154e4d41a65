"""One built program: searching it, confirming what was found, and replaying a token."""

from __future__ import annotations

from typing import Any, Callable, NamedTuple, Sequence

from . import real_threads, sanitizing, shrinking
from .building import PLAIN, SANITIZED, SCHEDULED, BuildError, Compiler
from .machine import MOST_STEPS, SEQUENTIAL, STRENGTHENED, UNORDERED, WEAK, Machine, Outcome, Schedule, Terms
from .naming import is_accepted
from .real_threads import PlainRuns
from .sanitizing import Sanitized
from .searching import IDLE_ROUNDS, Progress, Search
from .stories import Story
from .symbols import Symbols
from .tokens import BY_SANITIZER, Segment, Token

# Greedy shrinking can get stuck, so a schedule that keeps several preemptions gets a few rivals.
_RIVALS, _RIVAL_SCHEDULES = 3, 300
_PLAIN_SECONDS, _PLAIN_IDLE_SECONDS = 10, 1.5
_SHRINKING_ROUNDS = 2000  # the token is then held to all of IDLE_ROUNDS


class Replayed(NamedTuple):
    schedule: Schedule
    finding: dict[str, Any] | None = None
    unsupported: str = ""
    # It failed, and then did not fail in the same way.
    is_unrepeatable: bool = False


class Subject:
    def __init__(self, binary: Callable[[str], str], compiler: Compiler, job: dict[str, Any]) -> None:
        """`binary` builds the program of a kind when it is first needed. Most searches are spared the plain one."""
        self._binary, self._compiler, self._job = binary, compiler, job
        self.command = [binary(SCHEDULED), *job["arguments"]]
        self.symbols = Symbols(self.command[0])
        self.shrinking = {"shrinking_schedules": 0, "preemptions_before_shrinking": 0}
        self.accepted_races: list[str] = job["accepted_races"]
        self.has_unseen_order: bool = job["has_unseen_order"]

    def search(self, machine: Machine) -> Search:
        job = self._job
        return Search(
            machine,
            job["seed"],
            job["max_steps"],
            looks_for_races=job["races"],
            may_be_weak=job["weak_memory"],
            claims_every_race=not self.accepted_races,
        )

    def replay(self, token: Token) -> Replayed:
        """In a new process, so that it shows what anyone with the token will see."""
        # In other sources the races before the token's own may have been mended.
        races_to_pass = token.races_to_pass * (token.program == self._job["program"])
        model, rounds = WEAK if token.has_weak_memory else SEQUENTIAL, IDLE_ROUNDS * token.must_end
        terms = Terms(MOST_STEPS, token.race_level, token.may_be_hasty, model, 0, races_to_pass, rounds)
        with Machine(self.command) as machine:
            while True:  # The server stops at each race only once.
                first = machine.follow(token.plan, terms._replace(learns=True))
                if first.outcome in (Outcome.PASSED, Outcome.CUT_OFF) or (first.lingers and not token.must_end):
                    return Replayed(first)
                told = machine.tell(token.plan, terms, first)
                if told.outcome == Outcome.UNSUPPORTED:
                    return Replayed(told, unsupported=self._unsupported(told))
                if not told.fails_like(first):
                    return Replayed(told, is_unrepeatable=first.is_failure)
                finding = {**self.finding(machine, told), "replay": str(token)}
                if not (told.race and is_accepted(finding["race"], self.accepted_races)):
                    finding["weak_memory"] = bool(told.weak_choices) or _needs_weak_order(machine, told, terms)
                    return Replayed(told, finding)

    def finding(self, machine: Machine, told: Schedule) -> dict[str, Any]:
        return Story(told, self.symbols, machine.output()).finding()

    def needs_weak_order(self, search: Search, race: Schedule) -> bool:
        return _needs_weak_order(search.machine, race, race.terms(search.may_be_hasty or race.was_hasty))

    def confirm(
        self,
        search: Search,
        failure: Schedule,
        progress: Progress,
        *,
        is_first: bool = True,
        needs_weak_order: bool = False,
    ) -> dict[str, Any] | None:
        """Shrinks it, with less effort unless it is the first to be reported. None if it does not happen again."""
        progress.step = "shrinking"
        may_be_hasty = (search.may_be_hasty or failure.was_hasty) and not failure.lingers
        terms = failure.terms(may_be_hasty)._replace(idle_rounds=_SHRINKING_ROUNDS * failure.lingers)

        def follow(plan: Sequence[Segment]) -> Schedule:
            schedule = search.machine.follow(plan, terms)
            has_lost_its_cause = needs_weak_order and not _needs_weak_order(search.machine, schedule, terms)
            return schedule._replace(outcome=Outcome.PASSED) if has_lost_its_cause else schedule

        def shrunk(found: Schedule) -> shrinking.Shrinker | None:
            if not (again := follow(found.segments)).fails_like(failure):
                return None
            shrinker = shrinking.Shrinker(follow, again, is_quick=not is_first)
            shrinker.shrink()
            self.shrinking["shrinking_schedules"] += shrinker.runs * is_first
            return shrinker

        if is_first:
            self.shrinking["preemptions_before_shrinking"] = failure.preemptions
        if not (best := shrunk(failure)):
            return None
        for number in range(_RIVALS):
            if best.best.preemptions <= 1 or failure.race or failure.lingers or failure.ticks > 100_000:
                break
            steps = 4 * failure.ticks + 20_000
            other = Search(search.machine, number + 1, steps, looks_for_races=False, may_be_weak=search.may_be_weak)
            other.run(_RIVAL_SCHEDULES, 10, Progress())
            if other.failure and (rival := shrunk(other.failure)):
                best = min(best, rival, key=lambda shrinker: shrinking.cost(shrinker.best))
        progress.step = "confirming"
        token = self.token(best.shortest_plan(), failure.race_level, may_be_hasty)._replace(
            must_end=failure.lingers,
            has_weak_memory=failure.memory_model == WEAK and bool(best.best.weak_choices or failure.race),
            races_to_pass=best.best.races_passed,
        )
        replayed = self.replay(token)
        return replayed.finding if replayed.schedule.outcome == failure.outcome else None

    def token(self, plan: list[Segment], race_level: int = 0, may_be_hasty: bool = True) -> Token:
        return Token(self._job["program"], self._compiler.name, race_level, may_be_hasty, plan)

    def unsupported(self, search: Search) -> str:
        schedule = search.unsupported
        assert schedule
        with Machine(self.command) as machine:
            terms = Terms(may_be_hasty=search.may_be_hasty, memory_model=schedule.memory_model)
            told = machine.tell(schedule.segments, terms, schedule)
        return self._unsupported(told) if told.outcome == Outcome.UNSUPPORTED else schedule.message

    def sanitize(self, runs: int, seconds: float, idle_seconds: float) -> Sanitized:
        try:
            binary = self._binary(SANITIZED)
        except BuildError as error:
            return Sanitized(0, problem=" ".join(str(error).split())[:300])
        sanitized = sanitizing.sanitize([binary, *self.command[1:]], runs, seconds, idle_seconds, self.accepted_races)
        for race in sanitized.races:
            race["replay"] = str(self.token([], BY_SANITIZER))
        return sanitized

    def run_plainly(self, *, is_replay: bool = False) -> PlainRuns:
        command = [self._binary(PLAIN), *self.command[1:]]
        seconds = _PLAIN_SECONDS if is_replay else min(_PLAIN_SECONDS, self._job["seconds"])
        runs = real_threads.run(command, seconds, _PLAIN_IDLE_SECONDS, is_replay=is_replay)
        if runs.finding:
            runs.finding["replay"] = str(self.token([])._replace(on_real_threads=True))
        return runs

    def failure_of(self, token: Token) -> dict[str, Any] | None:
        return (self.run_plainly(is_replay=True) if token.on_real_threads else self.replay(token)).finding

    def _unsupported(self, schedule: Schedule) -> str:
        frames = [pc for entry in schedule.story if entry.get("what") == "fail" for pc in entry["frames"]]
        self.symbols.load(frames)
        return schedule.message + "".join(f" ({line.file}:{line.line})" for line in self.symbols.own_lines(frames)[:1])


def _needs_weak_order(machine: Machine, schedule: Schedule, terms: Terms) -> bool:
    """Whether it is a race that acquire and release on the program's atomics would prevent."""
    if schedule.race_level != UNORDERED or schedule.memory_model != WEAK:
        return False
    strengthened = terms._replace(memory_model=STRENGTHENED, wanted_race=schedule.race)
    return machine.follow(schedule.segments, strengthened).outcome != Outcome.RACE


def real_seconds(search: Search) -> float:
    """The longest that the program's own sleeps and timeouts may keep it idle."""
    return float(search.totals["waited"]) / 1e9
