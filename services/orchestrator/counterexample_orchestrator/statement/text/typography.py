"""Unicode, LaTeX, HTML and Markdown in a formula, reduced to one plain spelling."""

import re
from collections.abc import Callable

QUOTED = r"""(?<!\w)(?:'[^']{0,40}'|"[^"]{0,40}")"""

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ⁿ", "0123456789-n")
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₙₘ", "0123456789ijknm")
_PATH = r"\w{1,80}+'?(?:\[[\w +-]{1,20}\]){0,5}+"
_BRACED = r"\{((?:[^{}]|\{[^{}]{0,40}\}){0,80}+)\}"


def _subscript(found: re.Match[str]) -> str:
    """`a_{i}` is `a_i`; `a_{i,j}` and `a_{i+1}` need brackets."""
    inside = (found[1] or found[2] or "").replace(" ", "")
    if row := re.fullmatch(r"([A-Za-z\d])\{?([A-Za-z]_\w|(?<=[ij])\d)\}?", inside):  # In a_{1k_1} a comma is left out.
        return f"[{row[1]}][{row[2]}]"
    return f"_{inside}" if inside.isalnum() else "".join(f"[{index}]" for index in inside.split(","))


def _power(found: re.Match[str]) -> str:
    inside = (found[1] or found[2] or "").strip()
    return f"^{inside}" if re.fullmatch(r"-?\w*", inside) else f"^({inside})"


_RULES: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"[\u00a0\u2000-\u200a\u202f\u3000]|&nbsp;", " "),
    (r"\{\\(?:rm|it|bf|tt) ([^{}]{1,40})\}|\\rm\{([^{}]{1,40})\}", r"\1\2"),
    (rf"\\(?:text)?color ?\{{\w{{1,20}}\}} ?{_BRACED}", r"\1"),
    (r"[\u200b\u2061-\u2063]|\\(?:left|right|displaystyle|limits|[bB]igg?[lr]?|rm)(?![a-z])", ""),
    (r"．", "."),
    (r"，", ", "),
    (r"(?<=[\w}]) ([_^]) ?(?=[\w{])|(?<=\w)(_) (?=[\w{])", r"\1\2"),
    (r"[‘’]", "'"),
    (r"[“”]", '"'),
    (r"(?<=\d)(?:\\[, ]|\{,\}|\\thinspace ?)(?=\d{3}\b)|(?<=[\d}]) ?\(= ?[\d,]+\)", ""),
    (r"\\[,;:! ]|\\q?quad(?![a-z])", " "),
    (rf"\\(?:text\w{{0,2}}|math\w{{2,3}}|operatorname) ?{_BRACED}", r"\1"),
    (r"\\[lr]brace ?", lambda found: "{" if found[0][1] == "l" else "}"),
    (r"⌊|\\lfloor ?", "floor("),
    (r"⌈|\\lceil ?", "ceil("),
    (r"[⌋⌉]| ?\\r(?:floor|ceil)", ")"),
    (r" ?(?:⇒|⟹|\\implies|\\Rightarrow|\\Longrightarrow|(?<=j )\\to(?![a-z])) ?", " implies "),
    (r" ?(?:∉|\\notin(?![a-z])|\\not ?\\in(?![a-z])) ?", " is not in "),
    (r"≡|\\equiv", "="),
    (r" ?\\[bp]?mod(?![a-z]) ?", " mod "),
    (r"≤|⩽|≦|=<|&le;|&lt;=|\\leq{0,2}(?:slant)?(?![a-z])", "<="),
    (r"≥|⩾|≧|&ge;|&gt;=|\\geq{0,2}(?:slant)?(?![a-z])", ">="),
    (r"≠|!==|\\neq?(?![a-z])|\\not ?=", "!="),
    (r"&lt;|\\lt(?![a-z])", "<"),
    (r"&gt;|\\gt(?![a-z])", ">"),
    (r"…|⋯|\\[lc]dots|\\dots(?:[bc](?![a-z_]))?|\.{4,}", "..."),
    (r"[×·⋅∗]|\\cdot|\\times|(?<=\d) ?x ?(?=10)", "*"),
    (r"[−–]", "-"),
    (r" ?(?:∈|\\in(?![a-z])) ?", " is in "),
    (r"\\[lr]?vert(?![a-z])|∣", "|"),
    (r"\\(?=(?:min|max)(?![a-z]))", ""),
    (rf"\\[dt]?frac ?(?:{_BRACED}|(\w)) ?(?:{_BRACED}|(\w))", r"((\1\2)/(\3\4))"),
    (rf"(?:\\sum|[∑Σ])(?:_{_BRACED}|_\w)?(?:\^{_BRACED}|\^\w)? ?(\|[^|]{{1,40}}\||\w*{_BRACED}|\w+)", r"sum(\3)"),
    (r"<sup>([^<]{0,80})</sup>|\^\{([^{}]{0,80})\}", _power),
    (rf"<sub>([^<]{{0,80}})</sub>|(?<=\w)\\?_{_BRACED}", _subscript),
    (r"</?(?:code|em|strong|b|i|var|li|p)>|`|(?<!')\$|\$(?!')|\\[()]|\\(?=[_*\[\]{}#%])", ""),
    (r"(?<![\w)])\*\*(?=\S)|(?<=\S)\*\*(?![\w(-])", ""),
    # In `[1,100]` the comma parts two numbers.
    (r"(?!(?<=\[)\d+,\d{3}\])(?<![\d,])\d{1,3}(?:,\d{3}){1,20}\b", lambda found: found[0].replace(",", "")),
    (r"(?<![\d.,])(?<!\d )\d{1,3}(?: 000){1,6}\b", lambda found: found[0].replace(" ", "")),
    (r"[⁰¹²³⁴⁵⁶⁷⁸⁹⁻ⁿ]+", lambda found: "^" + found[0].translate(_SUPERSCRIPTS)),
    (r"[₀-₉ᵢⱼₖₙₘ]+", lambda found: "_" + found[0].translate(_SUBSCRIPTS)),
    (r"(?<=[\w)]) ?\^ ?(?=[-\w(])", "**"),
    (r"(?<![\w.])(\d+)[eE]\+?(\d{1,2})\b", r"\1*10**\2"),
    (rf"(?<!')\| ?({_PATH}(?: ?[-+] ?{_PATH})?) ?\|", r"abs(\1)"),
    (rf"\b({_PATH})\.(?:length|size|len|Length|Count)\b(?:\(\))?", r"len(\1)"),
    (r"\b(?:length|size)\(", "len("),
    (
        rf"(?i)\b(?<!total )(?:the )?(?:length|size) of (?:the )?(?:array |list |string )?({_PATH})(?= *+(?:[<>=,]|$))",
        r"len(\1)",
    ),
    (r"\b(\w{1,80}+)\.val(?:ue)?\b", r"\1[i]"),
    (r"(?<=[,(])\{(\w{1,8})\}", r"\1"),
    (r"(?<=\])= ", " = "),
    (r"[ \t]+", " "),
    (r"(?<=\.\.\.) ,", ","),
)
_INDEX = r"(?:_?[0-3]|\[[0-3]\])"
_LAST = r"(?:_?[A-Za-z\d]\w*|\[[^\]]+\]+)"
_OWNER = r"\b([A-Za-z]+(?:\[[a-z]\])?)"
# The index that an ellipsis runs over is written `[each]`.
_ELLIPSES = (
    (rf"(\.\.\. ?<=? ?({_OWNER}{_LAST})) ?= ?(\w+)$", r"\1 <= \4; \2 = \4"),
    (rf"abs\({_OWNER}{_INDEX}\) ?\+ ?(?:abs\(\1_?\d\) ?\+ ?)*\.\.\. ?\+ ?abs\(\1{_LAST}\)", r"sum(abs(\1[each]))"),
    (rf"^(\d+) ?= ?({_OWNER}{_INDEX})(?= ?<.*\.\.\.)", r"\2 = \1; \1 <= \2"),
    (
        rf"{_OWNER}{_INDEX} ?(<=?|>=?) ?(?:\1{_INDEX} ?(?:\2 ?)?)*\.\.\. ?\2 ?\1{_LAST}",
        r"\1[each] \2 \1[each+1]",
    ),
    (rf"{_OWNER}{_INDEX} ?\+ ?(?:\1_?\d ?\+ ?)*\.\.\. ?\+ ?\1{_LAST}", r"sum(\1[each])"),
    (rf"\( ?{_OWNER}{_INDEX},? ?(?:\1_?\[?\d\]?, ?)*\.\.\.,? ?\1{_LAST} ?\)", r"\1"),
    (rf"{_OWNER}{_INDEX},? ?(?:\1_?\[?\d\]?,? ?)*\.\.\.,? ?(?:and )?\1{_LAST}", r"\1[each]"),
    (r"\b([A-Za-z]+) ?= ?\1\b(?![\[_])", r"\1"),
)
_REWRITES = [(re.compile(pattern), replacement) for pattern, replacement in _RULES]


def normalise(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()


def without_ellipses(text: str) -> str:
    """Writes `a_1, a_2, ..., a_n` as `a[each]`, and `(a_1, ..., a_n)` as `a`."""
    for pattern, replacement in _ELLIPSES if "..." in text else ():
        text = re.sub(pattern, replacement, text)
    return text


def split_outside_brackets(text: str, separator: str) -> list[str]:
    parts, depth, start = [], 0, 0
    for match in re.finditer(rf"[(\[{{]|[)\]}}]|{QUOTED}|({separator})", text):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if match[1] and depth == 0:
            parts.append(text[start : match.start()])
            start = match.end()
    return [part.strip() for part in (*parts, text[start:])]
