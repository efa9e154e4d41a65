"""Signs, in a patch's text, that it answers the known inputs and not the problem.

The re-attack catches most such patches. This is for those that it cannot: where few inputs fail, or the oracle is too
slow to say what the answer is.
"""

import operator
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from counterexample_orchestrator.spec.values import Args, Value, render
from counterexample_orchestrator.statement.text.typography import normalise

_COMMENT = re.compile(r"#.*|(?:^|(?<=[;{}]))\s*//.*")
_NUMBER = r"\d+(?:\*\d+)?(?:\*\*\d+|e\d+)?"
_COMPARED = re.compile(rf"(?:===?|[<>]=?) ?\(?-?({_NUMBER})(?![\w.])|(?<![\w.\]])({_NUMBER}) ?(?:===?|[<>]=?)(?![<>])")
_CONSTANT = re.compile(
    r"^[ \t]*(?:\w+ ){0,4}([A-Za-z_]\w*)(?: ?: ?\w+)? ?= ?(-?\d[\w.]*(?: ?\*\* ?\d+)?);?[ \t\r]*$", re.MULTILINE
)
_LITERAL = re.compile(
    r"(?<![\w.])(?:(0[xX][\da-fA-F]{1,16}|0[bB][01]{1,64}|0o[0-7]{1,22})|(\d{1,20})(?:\.0*)?)[uUlLn]*(?![\w.])"
)
_ARITHMETIC = re.compile(r"(?<![\w.*/%-])(\d{1,20})([-+*])(\d{1,20})(?![\d.*/%])")
# Each is a way to single out one value, on a line with no spaces but those between words.
_SINGLED_OUT = (
    r"(?:[=!]==?|\bis |\bis not |\bcase |\bcase(?=-)|(?:equals|\.is|\beq)\((?:\w+,)?)\(?'?-?{0}(?![\w.*/%])",
    r"(?<![\w.*/%+\]]){0}'?\)?(?:[=!]=|\ is\b)",
    r"\bin[(\[{{](?:-?\d+,)*-?{0}(?:,-?\d*)*[)\]}}]|\[(?:-?\d+,)*-?{0}(?:,-?\d+)*\]\.(?:includes|indexOf)",
    r"(?:^|[{{,])-?{0}:",
    r"[-^]{0}\)?[=!]==?0(?![\w.])|(?:\bnot\b|!)\(?[\w ]+[-^]{0}(?![\w.])",
    r"(?:(?<!\d){1}<|>{1}(?!\d)|(?<!\d){0}<=|>={0}(?!\d)).*(?:<{2}(?!\d)|(?<!\d){2}>|<={0}(?!\d)|(?<!\d){0}>=)",
    r"range\({0},{2}\)",
)
_CUT = re.compile(rf"\[0?:({_NUMBER})\]|(?:slice|substr\w*|subList|islice)\(\w+,({_NUMBER})\)")
_ORDINARY = 2  # up to this, a number is an edge case of most problems
_LARGE = 100
_LONGEST_LINE = 2000
_COMPARES = re.compile(r"[=!]=|\bin\b|starts[wW]ith|equals|includes|\bcase\b|:")
_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}


def find(original: str, patched: str, known: Iterable[Args], statement: str, was_about_size: bool) -> str:
    """Returns what suggests that the patch answers only the known inputs, or nothing."""
    before = set(map(_bare, original.split("\n")))
    old_text = "".join(before)
    arguments = [value for args in known for value in args]
    literals = {text for argument in arguments for text in _spellings(argument) if text not in old_text}
    stated = f"{_spaced(original)} {_spaced(normalise(statement))}"
    familiar = set(re.findall(_NUMBER, f"{stated} {_with_plain_numbers(stated)}"))
    numbers = sorted(
        {number for value in arguments for number in _telling_numbers(value) if str(number) not in familiar}
    )
    constants = _constants(patched)
    for number, line in enumerate(patched.split("\n"), 1):
        if _bare(line) in before:
            continue
        spaced = _spaced(re.sub(r"\w+", lambda word: constants.get(word[0], word[0]), line))
        code, quoted = _bare(spaced), line.strip()[:200]
        cuts = (a or b for a, b in _CUT.findall(code)) if was_about_size else ()
        if cut := next((cut for cut in cuts if _is_unexplained_size(cut, familiar)), None):
            return f"line {number} stops at {cut}, where no oracle can check: {quoted}"
        if _COMPARES.search(line) and any(_holds(spaced, literal) for literal in literals):
            return f"line {number} spells out a known input: {quoted}"
        if value := _singled_out(_with_plain_numbers(spaced), numbers):
            return f"line {number} tests for {value}, a value of a known input: {quoted}"
        for match in _COMPARED.finditer(re.sub(r"<<|>>|=>", "@", spaced)) if was_about_size else ():
            if _is_unexplained_size(size := match[1] or match[2], familiar):
                return f"line {number} treats inputs past {size} apart, where no oracle can check: {quoted}"
    return ""


def _telling_numbers(value: Value, least: int = _ORDINARY + 1) -> Iterator[int]:
    """A small number inside a list is there by chance too often."""
    if isinstance(value, int | float) and least <= abs(value) < 2**64 and value == int(value):
        yield abs(int(value))
    elif isinstance(value, list | tuple | dict):
        for item in islice(value.values() if isinstance(value, dict) else value, _LARGE):
            yield from _telling_numbers(item, _LARGE)


def _constants(source: str) -> dict[str, str]:
    """Finds the names that are given a number, and never anything else."""
    assignments = Counter(re.findall(r"(\w+)(?: ?: ?\w+)? ?(?:[-+*/%|&^]{0,2}=(?!=)|\+\+|--)", source))
    return {name: value for name, value in _CONSTANT.findall(source) if assignments[name] == 1}


def _with_plain_numbers(code: str) -> str:
    """0x10, 16L, 16.0 and 10+6 all become 16."""
    code = _LITERAL.sub(lambda match: str(int(match[1], 0)) if match[1] else match[2], code)
    return _ARITHMETIC.sub(lambda match: str(_OPERATORS[match[2]](int(match[1]), int(match[3]))), code)


def _singled_out(code: str, numbers: Iterable[int]) -> int | None:
    written = set(re.findall(r"\d+", code))
    for number in numbers:
        if str(number) in written or {str(number - 1), str(number + 1)} <= written:
            patterns = (pattern.format(number, number - 1, number + 1) for pattern in _SINGLED_OUT)
            if any(re.search(pattern, code[:_LONGEST_LINE]) for pattern in patterns):
                return number
    return None


def _is_unexplained_size(number: str, familiar: set[str]) -> bool:
    return number not in familiar and (not number.isdigit() or len(number) >= len(str(_LARGE)))


def _bare(line: str) -> str:
    return _spaced(line).replace(" ", "")


def _spaced(text: str) -> str:
    """Returns the code with no comments, and a space only between two words, so that `4711 and` stays two."""
    words = " ".join(word for line in text.split("\n") for word in _COMMENT.sub("", line).split())
    return re.sub(r"(?<!\w) | (?!\w)|(?<=\d)_(?=\d)", "", words).replace('"', "'")


def _spellings(value: Value) -> list[str]:
    """Gives the spellings of a value that no general solution would need to write."""
    if isinstance(value, str) and len(value) > _ORDINARY:
        return [_bare(render(value))]
    if isinstance(value, list | tuple) and len(value) > 1 and not all(member in (-1, 0, 1) for member in value):
        inside = _bare(render(list(value)))[1:-1]
        return [f"[{inside}]", f"({inside})", f"'{inside}'"]
    return []


def _holds(code: str, literal: str) -> bool:
    """`range(2, 3)` does not hold the pair (2, 3)."""
    return bool(
        re.search(rf"(?:^|[^\w\])]|in|case){re.escape(literal)}", _bare(re.sub(r"\b(?:if|and|or|return)\b", ";", code)))
    )
