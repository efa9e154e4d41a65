"""Words and numbers as the page says them."""

import re
from typing import Any

from counterexample.cli.names import word
from counterexample.v1 import report_pb2 as pb
from counterexample.v1 import sandbox_pb2

_SOURCES = {
    pb.SOURCE_STATEMENT: "from the statement",
    pb.SOURCE_TYPE_HINT: "from a type hint",
    pb.SOURCE_FLAG: "yours",
    pb.SOURCE_SPEC_FILE: "yours",
    pb.SOURCE_EXAMPLES: "from the examples",
    pb.SOURCE_GUESS: "guessed",
    pb.SOURCE_LANGUAGE: "what its type holds exactly",
    pb.SOURCE_MODEL: "read by a model",
    pb.SOURCE_CITATION: "cited",
}
_FORCES = {pb.FORCE_ASSUMED: "assumed, ", pb.FORCE_PREFERRED: "tried first but not required, "}
# The orchestrator's remedies name flags. Where the page has a field for one, it names that.
_FIELDS = {
    r"pass --checker FILE": "add a checker under More options",
    r"pass --problem FILE": "paste the problem",
    r"(pass|use|with|give) --function( NAME)?": r"\1 “Function” under More options",
    r"(with|by) --require\b": r"\1 a constraint of your own",
    r"([Rr]aise) --max-seconds": r"\1 the search time under More options",
    r"([Rr]aise) --max-runs": r"\1 the number of inputs under More options",
    r", or bound a slow reference with --reference-require": "",
    r"pass --(time|memory)-limit": r"under More options, set a \1 limit of",
    r"put `any_order = true` in a --spec file": "tick “Answers may come in any order” under More options",
    r"Give it as `input` in a --spec file": "Give it under More options",
    r"--research(?=,| looks)": "“Research the web”",
    r"replies\.json has no reply for problem .{0,200}; record one with --record": "the recording has no reply for this",
    r"; raise COUNTEREXAMPLE_DAILY_CAP_USD, or wait for midnight UTC": "",
}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


def sentence(text: str) -> str:
    """A message of the orchestrator's. Its first word stays as it is if that may be a name."""
    for flag, field in _FIELDS.items():
        text = re.sub(flag, field, text)
    text = text[0].upper() + text[1:] if re.match(r"[a-z]+ ", text) else text
    return f"{text}." if text and "\n" not in text and text[-1] not in ".?!…" else text


def label(number: int, enum: Any) -> str:
    return word(enum, number).replace("_", " ")


def web_link(url: str) -> str:
    """Empty for an address that is not safe to link to."""
    return url if re.fullmatch(r"https?://[^\s\\]+", url) else ""


def source(number: pb.Source.ValueType) -> str:
    return _SOURCES.get(number, "")


def origin(constraint: pb.Constraint) -> str:
    return _FORCES.get(constraint.force, "") + source(constraint.source)


def step(name: str, attempt: int = 1) -> str:
    return name.replace("_", " ").capitalize() + (f", attempt {attempt}" if attempt > 1 else "")


def model(name: str) -> str:
    return name.rpartition("/")[2] or "no model"


def sandbox(isolation: sandbox_pb2.Isolation) -> str:
    return f"{label(isolation.tier, sandbox_pb2.Tier) or 'unknown'} tier"
