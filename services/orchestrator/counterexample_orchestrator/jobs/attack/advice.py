"""The wording of what an attack suggests, and of its notes on weak evidence."""

from collections.abc import Sequence

from counterexample.traps import TrapCall
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args

_TRAPS_NAMED = 3
NO_MODEL = (
    "A model can write the reference: set NEBIUS_API_KEY, or use a local server such as Ollama with "
    "COUNTEREXAMPLE_MODEL_URL=http://127.0.0.1:11434/v1 and COUNTEREXAMPLE_STRONG_MODEL=NAME."
)
PASTE_THE_PROMPT = (
    "Or add --print-oracle-prompt, paste the prompt into any chat, save the answer as a .py file, and pass that as "
    "--reference."
)
ONLY_GENERATED = (
    "The input's format is not known, so only the samples and the generator's inputs were run. Give it as `input` in a "
    "--spec file to have more made, and counterexamples shrunk."
)
BY_FAST_ORACLES = (
    "This input is too large for the brute force. The expected answer is that of two fast oracles that models wrote, "
    "each of which agrees with the brute force on thousands of small inputs."
)
ONLY_THE_ORDER = "The two answers differ only in their order. If that is free, put `any_order = true` in a --spec file."
NO_STATEMENT = "A model can write the reference once it has a statement: pass --problem FILE, or write a docstring."
NOTHING_TO_COMPARE = (
    "Every answer was None or an object that is not data, so comparing them shows little. "
    "Return the result, or leave it in the first list among the arguments."
)


def try_research(calls: Sequence[TrapCall], can_research: bool) -> str:
    flag = "--research" if can_research else "--research, with TAVILY_API_KEY set,"
    if not calls:
        return f"The statement leans on outside facts. {flag} looks them up."
    named = "; ".join(f"line {call.line} calls {call.trap.api}" for call in calls[:_TRAPS_NAMED])
    traps = "has a known trap" if len(calls) == 1 else "have known traps"
    return f"L{named[1:]}, which {traps}. {flag} looks up the documentation."


def rejected_by_the_validator(spec: Spec, args: Args) -> str:
    return f"The solution fails on inputs such as {spec.call_text(args)}, which the validator finds illegal."


def undecided_by_the_validator(spec: Spec, args: Args) -> str:
    return f"The validator crashed, ran too long or returned neither True nor False for {spec.call_text(args)}."


def mostly_unanswered(silent: int, inputs: int) -> str:
    return (
        f"The reference crashed or gave out on {silent:,} of {inputs:,} inputs, which therefore say nothing about "
        "answers. State the constraints with --require to spend the time on legal ones."
    )
