"""The attack page's form, to a request and back."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple, Self

from counterexample.errors import InvalidInput
from counterexample.limits import check_file_size
from counterexample.text_files import plain_spaces, to_text
from counterexample.v1.orchestrator_pb2 import Attack, Budget, StartRunRequest
from counterexample.v1.sandbox_pb2 import File

# By the ending of a file's name, which is how the orchestrator tells them.
LANGUAGES = {
    **{"py": "Python", "js": "JavaScript", "ts": "TypeScript", "cpp": "C++", "java": "Java", "c": "C", "go": "Go"},
    **{"rs": "Rust", "cs": "C#", "php": "PHP", "pas": "Pascal", "rb": "Ruby", "pl": "Perl", "sh": "Bash"},
}
_MOST_LINES, _LONGEST_OPTION = 100, 20_000
_FILES = ("problem", "solution", "reference", "checker")


class Limits(NamedTuple):
    search_seconds: int
    call_seconds: int
    memory_mib: int


LOCAL_LIMITS, PUBLIC_LIMITS = Limits(3600, 60, 16_384), Limits(30, 10, 1024)


class AttackForm(NamedTuple):
    """The form holds each field as it was typed. Lists have an item on each line, and a box that is ticked is "on"."""

    problem: str = ""
    solution: str = ""
    solution_language: str = "py"
    reference: str = ""
    reference_language: str = "py"
    checker: str = ""
    checker_language: str = "py"
    research: str = ""
    function: str = ""
    requirements: str = ""
    waived: str = ""
    types: str = ""
    input_format: str = ""
    any_order: str = ""
    time_limit: str = ""
    memory_limit: str = ""
    seconds: str = ""
    inputs: str = ""
    seed: str = ""

    @classmethod
    def from_fields(cls, fields: Mapping[str, str]) -> Self:
        form = cls(**{name: fields[name].replace("\r\n", "\n") for name in cls._fields if name in fields})
        for name, text in form._asdict().items():
            if name in _FILES:
                check_file_size(f"the {name}", len(text.encode(errors="replace")))
            elif len(text) > _LONGEST_OPTION or text.count("\n") > _MOST_LINES:
                raise InvalidInput(f"an option may have at most {_MOST_LINES} lines and {_LONGEST_OPTION:,} characters")
        return form

    @classmethod
    def from_request(cls, request: StartRunRequest) -> Self:
        """Fills in the form from a request, leaving out what it has no field for."""
        attack = request.attack
        fields = {name: to_text(getattr(attack, name).content) or "" for name in _FILES}
        for name in _FILES[1:]:
            ending = getattr(attack, name).name.rpartition(".")[2]
            fields[f"{name}_language"] = ending if ending in LANGUAGES else "py"
        with suppress(ValueError, AttributeError, RecursionError):
            spec = json.loads(attack.spec.content)
            fields["types"] = "\n".join(f"{name}: {hint}" for name, hint in spec.get("parameters", {}).items())
            fields |= {"input_format": str(spec.get("input", "")), "any_order": "on" if spec.get("any_order") else ""}
        return cls(
            **fields,
            research="on" if attack.research else "",
            function=attack.function,
            requirements="\n".join(attack.requirements),
            waived="\n".join(attack.waived),
            time_limit=_shown(attack.time_limit_seconds),
            memory_limit=_shown(attack.memory_limit_mib),
            seconds=_shown(request.budget.max_seconds),
            inputs=_shown(request.budget.max_runs),
            seed=_shown(request.seed),
        )

    def to_request(self, limits: Limits) -> StartRunRequest:
        if not plain_spaces(self.solution).strip():
            raise InvalidInput("paste a solution to attack, or pick an example")
        attack = Attack(
            solution=_program("solution", self.solution, self.solution_language),
            reference=_program("reference", self.reference, self.reference_language),
            checker=_program("checker", self.checker, self.checker_language),
            problem=_file("problem.md", self.problem),
            spec=self._spec(),
            function=plain_spaces(self.function).strip(),
            requirements=_lines(self.requirements),
            waived=_lines(self.waived),
            research=bool(self.research),
            time_limit_seconds=_seconds(self.time_limit, "the time limit", limits.call_seconds),
            memory_limit_mib=_whole(self.memory_limit, "the memory limit", limits.memory_mib),
        )
        budget = Budget(
            max_seconds=_seconds(self.seconds, "the search time", limits.search_seconds),
            max_runs=_whole(self.inputs, "the number of inputs", 10**12),
            max_call_seconds=limits.call_seconds,
            max_memory_mib=limits.memory_mib,
        )
        seed = _whole(self.seed, "the seed", 10**18) or 0
        return StartRunRequest(attack=attack, budget=budget, seed=seed, keep_request=True)

    def _spec(self) -> File | None:
        types = {}
        for line in _lines(self.types):
            name, colon, hint = line.partition(":")
            if not colon:
                raise InvalidInput(f"a type is given as in `nums: list[int]`, not {line[:60]!r}")
            types[name.strip()] = hint.strip()
        spec = {"parameters": types, "input": self.input_format.strip(), "any_order": bool(self.any_order)}
        given = {key: value for key, value in spec.items() if value}
        return _file("spec.json", json.dumps(given)) if given else None


def _file(name: str, text: str) -> File | None:
    return File(name=name, content=text.encode(errors="replace")) if plain_spaces(text).strip() else None


def _program(stem: str, text: str, ending: str) -> File | None:
    if ending not in LANGUAGES:
        raise InvalidInput(f"the {stem}'s language must be one of {', '.join(LANGUAGES)}")
    return _file(f"{stem}.{ending}", text)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if plain_spaces(line).strip()]


def _shown(number: float) -> str:
    return str(number).removesuffix(".0") if number else ""


def _whole(text: str, what: str, most: int) -> int | None:
    if not (digits := re.sub(r"[\s,_]", "", text)):
        return None
    if not re.fullmatch("[0-9]{1,20}", digits) or int(digits) > most:
        raise InvalidInput(f"{what} must be a whole number, at most {most:,}")
    return int(digits)


def _seconds(text: str, what: str, most: int) -> float | None:
    if not text.strip():
        return None
    seconds = math.nan
    with suppress(ValueError):
        seconds = float(text)
    if not 0 < seconds <= most:
        raise InvalidInput(f"{what} must be a number of seconds, above 0 and at most {most:,}")
    return seconds
