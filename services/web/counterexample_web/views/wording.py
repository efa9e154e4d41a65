"""Words and numbers as the page says them."""

import re
from typing import Any

from counterexample.report.words import word
from counterexample.v1 import report_pb2 as pb
from counterexample.v1 import sandbox_pb2
from counterexample_web.views.remedies import for_the_page

JOBS = {
    "attack": "Attack",
    "repair": "Repair",
    "verify": "Verification",
    "interleave": "Schedule search",
    "review": "Review",
}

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
_FORCES = {pb.FORCE_ASSUMED: "; only assumed", pb.FORCE_PREFERRED: "; tried first, but not required"}
_TASKS = {
    "understand": "Read the statement",
    "generators": "Design inputs",
    "research": "Sum up the web pages",
    "explain": "Explain the bug",
    "repair": "Propose a fix",
}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


def sentence(text: str) -> str:
    """A message of the orchestrator's. Its first word stays as it is if that may be a name."""
    text = for_the_page(text)
    text = text[0].upper() + text[1:] if re.match(r"[a-z]+ ", text) else text
    return f"{text}." if text and "\n" not in text and text[-1] not in ".?!…" else text


def powers(text: str) -> str:
    return text.replace("n^2", "n²").replace("n^3", "n³") if re.fullmatch(r".*n\^[23]", text) else text


def label(number: int, enum: Any) -> str:
    return word(enum, number).replace("_", " ")


def web_link(url: str) -> str:
    """Empty for an address that is not safe to link to."""
    return url if re.fullmatch(r"https?://[^\s\\]+", url) else ""


def source(number: pb.Source.ValueType) -> str:
    return _SOURCES.get(number, "")


def origin(constraint: pb.Constraint) -> str:
    return source(constraint.source) + _FORCES.get(constraint.force, "")


def program(step: str) -> str:
    """What a model writes in that step. The form calls an oracle a reference."""
    return step.replace("_", " ").replace("oracle", "reference")


def task(step: str, attempt: int = 1) -> str:
    """What a model is asked to do."""
    is_program = step.endswith(("oracle", "checker"))
    name = f"Write a {program(step)}" if is_program else _TASKS.get(step, step.replace("_", " ").capitalize())
    return name + (f", attempt {attempt}" if attempt > 1 else "")


def model(name: str) -> str:
    return name.rpartition("/")[2] or "no model"


def sandbox(isolation: sandbox_pb2.Isolation) -> str:
    return f"{label(isolation.tier, sandbox_pb2.Tier) or 'unknown'} tier"
