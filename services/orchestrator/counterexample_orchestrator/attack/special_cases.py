"""Signs, in a patch's text, that it answers the known inputs and not the problem.

The re-attack catches most such patches. This is for those that it cannot: where few inputs fail, or the oracle is too
slow to say what the answer is.
"""

import re
from collections.abc import Iterable

from counterexample_orchestrator.problem.notation import normalise
from counterexample_orchestrator.problem.values import Args, Value, render

_COMMENT = re.compile(r"#.*|(?:^|(?<=[;{}]))\s*//.*")
_NUMBER = r"\d+(?:\*\d+)?(?:\*\*\d+|e\d+)?"
_COMPARED = re.compile(rf"(===?|[<>]=?)\(?-?({_NUMBER})(?![\w.])|(?<![\w.\]])({_NUMBER})(===?|[<>]=?)(?![<>])")
_CONSTANT = re.compile(r"^[ \t]*(?:\w+ ){0,4}([A-Z][A-Z_\d]+) ?= ?(\d[\d_]*(?: ?\*\* ?\d+|e\d+)?);?[ \t\r]*$", re.M)
_CUT = re.compile(rf"\[0?:({_NUMBER})\]|(?:slice|substr\w*|subList|islice)\(\w+,({_NUMBER})\)")
_ORDINARY = 2  # up to this, a number is an edge case of most problems
_LARGE = 100


def find(original: str, patched: str, known: Iterable[Args], statement: str, was_about_size: bool) -> str:
    """What is suspect, or nothing."""
    before = set(map(_bare, original.split("\n")))
    old_text = "".join(before)
    arguments = [each for args in known for each in args]
    literals = {text for each in arguments for text in _spellings(each) if text not in old_text}
    numbers = {str(abs(each)) for each in arguments if type(each) is int and _ORDINARY < abs(each) < 2**64}
    familiar = set(re.findall(_NUMBER, f"{old_text} {' '.join(map(_bare, normalise(statement).splitlines()))}"))
    constants = dict(_CONSTANT.findall(patched))
    for number, line in enumerate(patched.split("\n"), 1):
        if _bare(line) in before:
            continue
        code = _bare(re.sub(r"\w+", lambda word: constants.get(word[0], word[0]), line))
        cuts = (a or b for a, b in _CUT.findall(code)) if was_about_size else ()
        if cut := next((each for each in cuts if _is_unexplained_size(each, familiar)), None):
            return f"line {number} stops at {cut}, where no oracle can check: {line.strip()[:200]}"
        if re.search(r"==|\bin\b|startswith|\bcase\b|:", line) and any(_holds(code, each) for each in literals):
            return f"line {number} spells out a known input: {line.strip()[:200]}"
        for match in _COMPARED.finditer(code.replace("<<", "@").replace(">>", "@").replace("=>", "@")):
            sign, value = match[1] or match[4], match[2] or match[3]
            if sign.startswith("=") and value in numbers and value not in familiar:
                return f"line {number} tests for {value}, a value of a known input: {line.strip()[:200]}"
            if was_about_size and _is_unexplained_size(value, familiar):
                return (
                    f"line {number} treats inputs past {value} apart, where no oracle can check: {line.strip()[:200]}"
                )
    return ""


def _is_unexplained_size(number: str, familiar: set[str]) -> bool:
    return number not in familiar and (not number.isdigit() or len(number) >= len(str(_LARGE)))


def _bare(line: str) -> str:
    return re.sub(r"\s+|(?<=\d)_(?=\d)", "", _COMMENT.sub("", line)).replace('"', "'")


def _spellings(value: Value) -> list[str]:
    """Of a value that no general solution would need to write."""
    if isinstance(value, str) and len(value) > _ORDINARY:
        return [_bare(render(value))]
    if isinstance(value, list | tuple) and len(value) > 1 and not all(each in (-1, 0, 1) for each in value):
        inside = _bare(render(list(value)))[1:-1]
        return [f"[{inside}]", f"({inside})", f"'{inside}'"]
    return []


def _holds(code: str, literal: str) -> bool:
    """`range(2, 3)` does not hold the pair (2, 3)."""
    return bool(re.search(rf"(?:^|[^\w\])]|in|case){re.escape(literal)}", code))
