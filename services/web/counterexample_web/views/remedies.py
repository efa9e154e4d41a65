"""The orchestrator's remedies name flags. The page names its own field for one, or else drops the advice."""

import re

_IN_MORE = "under More options"
# In order, so that a whole phrase goes before the flag within it.
FOR_THE_PAGE = {
    r"(?s)Give it in a spec file \(--spec\), a line for each line of input:\s*input = \"{3}\n(.*?)\n\"{3}.*": (
        rf"Give it as “Input format” {_IN_MORE}, a line for each line of input:\n\n\1"
    ),
    r"pass the program that it talks to as --interactor FILE": "only the command line can attack those",
    r"pass --checker FILE": f"add a checker {_IN_MORE}",
    r"pass --problem FILE": "paste the problem",
    r"no --problem to": "no problem to",
    r"pass --reference\b": "add a reference solution",
    r"(pass|use|with|give) --function( NAME)?": rf"\1 “Function” {_IN_MORE}",
    r"(with|by) --require\b": r"\1 a constraint of your own",
    r"([Rr]aise) --max-seconds": rf"\1 “Seconds of search” {_IN_MORE}",
    r"([Rr]aise) --max-runs": rf"\1 “Most inputs to try” {_IN_MORE}",
    r"pass --(time|memory)-limit": rf"{_IN_MORE}, set a \1 limit of",
    r"(with|lower) --memory-limit": rf"\1 the memory limit {_IN_MORE}",
    r"put `any_order = true` in a --spec file": f"tick “Answers may come in any order” {_IN_MORE}",
    r"as `input` in a --spec file": f"as “Input format” {_IN_MORE}",
    r"or a --spec file": f"or its type {_IN_MORE}",
    r"describe its inputs with --spec": f"give types and constraints {_IN_MORE}",
    r"--research(?=,| looks)": "“Research the web”",
    r"replies\.json has no reply for problem .{0,200}; record one with --record": (
        "the recording has no reply for this; it fits only the very files that it was made with"
    ),
    r", or [\w' ]{1,40} with --reference-require": "",
    r", or pass --(skip-examples|no-model)": "",
    r"(; raise| or) --max-(usd|model-calls|wall-seconds)": "",
    r"; raise COUNTEREXAMPLE_DAILY_CAP_USD, or wait for midnight UTC": "",
    r" With --json the report has all that another agent needs\.": "",
}


def for_the_page(text: str) -> str:
    if "--" in text or "COUNTEREXAMPLE_" in text:
        for flag, field in FOR_THE_PAGE.items():
            text = re.sub(flag, field, text)
    return text
