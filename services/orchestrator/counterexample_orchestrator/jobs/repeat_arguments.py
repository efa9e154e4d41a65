"""The words of the command that repeats a run."""

from google.protobuf.message import Message

from counterexample import money
from counterexample.v1.orchestrator_pb2 import StartRunRequest


def common_arguments(request: StartRunRequest) -> list[str]:
    """Returns the flags that attacks, reviews and repairs all take."""
    budget = request.budget
    caps = ("max_seconds", "max_runs", "max_wall_seconds", "max_model_calls", "max_attempts")
    words = number_flags(budget, *caps)
    words += ["--max-usd", money.digits(budget.max_nano_usd)] if budget.HasField("max_nano_usd") else []
    words += ["--replay", request.replay.name] if request.HasField("replay") else []
    words += ["--no-model"] if request.no_model else []
    words += ["--trust-my-code"] if request.trust_code else []
    return [*words, "--seed", str(request.seed)]


def number_flags(message: Message, *names: str, **flags: str) -> list[str]:
    """Returns a flag for each of these fields that is set. `flags` are those that are not spelt as their fields are."""
    flags = {name: f"--{name.replace('_', '-')}" for name in names} | flags
    given = ((flag, getattr(message, name)) for name, flag in flags.items() if message.HasField(name))
    return [word for flag, number in given for word in (flag, str(number).removesuffix(".0"))]
