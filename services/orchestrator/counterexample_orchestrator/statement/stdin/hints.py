"""What a statement says of one line of the input, and the notation that it says it in."""

import re
from typing import NamedTuple

from counterexample_orchestrator.statement.stdin.language import arithmetic
from counterexample_orchestrator.statement.stdin.layout import Field

# Characters of a statement. Past so many, only samples are looked for.
MOST_READ = 50_000

Reading = tuple[Field, ...]


class Hint(NamedTuple):
    # Likeliest first. A field's name may be empty, and the kind "int" leaves the kind to the samples.
    readings: tuple[Reading, ...] = ()
    times: str = ""  # for lines that repeat
    name: str = ""  # of their list
    counts_cases: bool = False


_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        # Copied from a rendered formula, a subscript has a line to itself.
        (r"(?<=[A-Za-z]) \n([\w,+−-]{1,12}) ?\n\n ", r"_{\1}"),
        (r"\\(?:mathrm|mathit|text|texttt|textit|textbf|rm|mathtt|operatorname) ?\{([^{}]{0,40})\}", r"\1"),
        (r"\\hspace\{[^{}]{0,20}\}|\\[ ,;:!]|\\q?quad|~", " "),
        (r"</?(?:var|code|pre)>|[$`]|\\[()]|\\(?=_)|\\rm |\\left|\\right|\*\*", ""),
        (r"(?<![\w*])\*(\w{1,20})\*(?![\w*])", r"\1"),
        (r"(?<=[\w}]) _ ?(?=[\w{])|(?<=\w)_ (?=[\w{])", "_"),
        (r"<sub>([^<]{0,20})</sub>", r"_{\1}"),
        (
            r"[₀-₉ᵢⱼₙₘₖ₋₊]+",
            lambda m: "_{" + m[0].translate(str.maketrans("₀₁₂₃₄₅₆₇₈₉ᵢⱼₙₘₖ₋₊", "0123456789ijnmk-+")) + "}",
        ),
        (r"\\vdots|[⋮︙]", "⋮"),
        (r"\\[lc]?dots[bc]?|[…⋯]|\.{3,4}|\. \. \.", "..."),
        (r"≤|⩽|≦|\\leq?q?(?:slant)?(?![a-z])", "<="),
        (r"≥|⩾|≧|\\geq?q?(?:slant)?(?![a-z])", ">="),
        (r"\\lt(?![a-z])", "<"),
        (r"[×·⋅]|\\cdot|\\times", "*"),
        (r"−", "-"),
        (r"[^\S\n]+", " "),
        (r"_\{ ?(\w+) ?\}", r"_\1"),
    )
]
_BRACES = r"\{(?:[^{}]|\{[^{}]{0,20}\}){1,30}\}"
_LAST = re.compile(
    rf",? ?([A-Za-z]\w{{0,20}}?_?)({_BRACES}|\[[^\[\]]{{1,12}}\]|(?<=\w)(?:[-+]\d+)?(?:,[A-Za-z0-9]\w?\b)?(?!\w))"
)


def plain(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def with_lists(text: str) -> str:
    """`a_1, a_2, ..., a_n` and `a1 ... an` become `a[n]`, and `a_{i,1} ... a_{i,n}` becomes `a_i[n]`."""
    done, *pieces = text.split("...", 8)
    for piece in pieces:
        done = _joined(done, piece) or f"{done}...{piece}"
    return done


def span(first: str, last: str) -> str:
    """How many indices there are from one to the other."""
    size = arithmetic(re.sub(r"_\{?\w+\}?", "", last)) or ""
    parts = re.fullmatch(r"(.*?)(?: ([-+] \d+))?", size)
    if not (size and parts and first.isdecimal()):
        return ""
    shift = int((parts[2] or "0").replace(" ", "")) + 1 - int(first)
    return f"{parts[1]} {'+' if shift > 0 else '-'} {abs(shift)}" if shift else parts[1]


def _joined(before: str, after: str) -> str | None:
    if not (last := _LAST.match(after)):
        return None
    written = last[1] + last[2]
    for length in range(1, min(len(written), 16)):
        name = written[:length]
        member = rf"{re.escape(name)}_?[{{\[]?(\w,? ?)?(\d)[}}\]]?,? ?"
        if name.isalpha() and (run := re.search(rf"(?<![A-Za-z]){member}(?:{member}){{0,4}}$", before[-120:])):
            index = re.sub(r"^_?[{\[]?|[}\]]$", "", written[length:])
            row = ""
            if run[1]:
                row, index = index.split(",", 1) if "," in index else (index[:1], index[1:])
            if size := span(run[2], index):
                return f"{before[: -len(run[0])]}{name}{row and '_'}{row}[{size}]{after[last.end() :]}"
    return None
