"""The interleave job, as the jail sees it."""

from __future__ import annotations

from typing import Any

from .building import HOOKED, Builder, Compiler
from .machine import Machine, Outcome
from .searching import Progress, Search
from .subject import Subject, real_seconds
from .tokens import BY_SANITIZER, Token

_RACE_RUNS, _REPLAYED_RACE_RUNS = 3, 100
_RACE_SECONDS, _ENDLESS_RACE_SECONDS = 10, 1


def interleave(job: dict[str, Any], compiler: Compiler, progress: Progress) -> dict[str, Any]:
    builder = Builder(compiler, job)
    builder.compile([HOOKED], builder.sources)
    subject = Subject(builder, "program", [builder.object(each, HOOKED) for each in builder.sources], job)
    progress.step = "searching"
    result = (
        _replay(subject, Token.parse(job["replay"]), job["schedules"])
        if job["replay"]
        else _search(subject, job, progress)
    )
    result["search"].update(subject.shrinking, compiler=str(compiler))
    return result


def _replay(subject: Subject, token: Token, times: int) -> dict[str, Any]:
    if token.race_level == BY_SANITIZER:
        runs, race, problem = subject.sanitize(_REPLAYED_RACE_RUNS, _RACE_SECONDS, _RACE_SECONDS)
        return {"search": {"race_runs": runs}, "finding": race, "sanitizer_problem": problem}
    schedule, finding, unsupported = subject.replay(token)
    others = (subject.replay(token) for _ in range(times - 1))
    if any((each.schedule.segments, each.finding) != (schedule.segments, finding) for each in others):
        return {"search": {"schedules": times}, "finding": None, "unrepeatable": schedule.message or "a replay"}
    search = {"schedules": times, "cut_off": int(not finding and schedule.outcome in (Outcome.CUT_OFF, Outcome.SPINS))}
    return {"search": {**search, "unsupported": [unsupported] if unsupported else []}, "finding": finding}


def _search(subject: Subject, job: dict[str, Any], progress: Progress) -> dict[str, Any]:
    with Machine(subject.command) as machine:
        search = Search(machine, job["seed"], job["max_steps"], looks_for_races=job["races"])
        search.run(job["schedules"], job["seconds"], progress)
        result = conclude(subject, search, progress)
        if job["races"] and not (result["finding"] or search.unsupported) and search.totals["threads"] > 1:
            progress.step = "detecting_races"
            seconds = _ENDLESS_RACE_SECONDS if search.is_endless else _RACE_SECONDS
            runs, race, result["sanitizer_problem"] = subject.sanitize(_RACE_RUNS, seconds, 1 + real_seconds(search))
            result["search"]["race_runs"] = runs
            if race and subject.is_misled(search):
                result["doubtful_race"] = race
            elif race:
                scheduled = subject.confirm(search, search.race, progress) if search.race else None
                result["finding"] = scheduled if scheduled and _lines(race) & _lines(scheduled) else race
    return result


def conclude(subject: Subject, search: Search, progress: Progress) -> dict[str, Any]:
    """All that the search alone can say."""
    summary = search.summary()
    summary["unsupported"] = [subject.unsupported(search)] if search.unsupported else []
    finding = subject.confirm(search, search.failure, progress) if search.failure else None
    exits = search.doubtful.get(Outcome.EXIT_CODE)
    return {
        "search": summary,
        "finding": finding or subject.witnessed_race(search, progress),
        "unrepeatable": (search.failure.message or "a deadlock") if search.failure and not finding else "",
        "hasty": (search.hasty.message or "a hang") if search.hasty else "",
        "always_exits": exits[0].message if exits and not search.failure else "",
    }


def _lines(race: dict[str, Any]) -> set[str]:
    accesses = (each for each in race["steps"] if each["operation"] in ("read", "write", "free", "fail"))
    return {f"{each['place'].get('file')}:{each['place'].get('line')}" for each in accesses}
