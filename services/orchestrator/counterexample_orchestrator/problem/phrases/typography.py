"""Unicode, LaTeX, HTML and Markdown in a formula, reduced to one plain spelling."""

import re
from collections.abc import Callable

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ⁿ", "0123456789-n")
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₙₘ", "0123456789ijknm")
_PATH = r"\w{1,80}+(?:\[[\w +-]{1,20}\]){0,5}+"
_BRACED = r"\{((?:[^{}]|\{[^{}]{0,40}\}){0,80}+)\}"


def _subscript(found: re.Match[str]) -> str:
    """`a_{i}` is `a_i`; `a_{i,j}` and `a_{i+1}` need brackets."""
    inside = (found[1] or found[2] or "").replace(" ", "")
    return f"_{inside}" if inside.isalnum() else "".join(f"[{index}]" for index in inside.split(","))


def _power(found: re.Match[str]) -> str:
    inside = (found[1] or found[2] or "").strip()
    return f"^{inside}" if re.fullmatch(r"-?\w*", inside) else f"^({inside})"


_RULES: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"[\u00a0\u2000-\u200a\u202f\u3000]|&nbsp;", " "),
    (r"[\u200b\u2061-\u2063]|\\(?:left|right|displaystyle|limits|bigl|bigr)(?![a-z])", ""),
    (r"[‘’]", "'"),
    (r"[“”]", '"'),
    (r"(?<=\d)(?:\\[, ]|\{,\})(?=\d{3}\b)", ""),
    (r"\\[,;:! ]|\\q?quad(?![a-z])", " "),
    (rf"\\(?:text\w{{0,2}}|math\w{{2,3}}|operatorname) ?{_BRACED}", r"\1"),
    (r"≤|⩽|≦|=<|&le;|&lt;=|\\leq{0,2}(?:slant)?(?![a-z])", "<="),
    (r"≥|⩾|≧|&ge;|&gt;=|\\geq{0,2}(?:slant)?(?![a-z])", ">="),
    (r"≠|!==|\\neq?(?![a-z])|\\not ?=", "!="),
    (r"&lt;|\\lt(?![a-z])", "<"),
    (r"&gt;|\\gt(?![a-z])", ">"),
    (r"…|⋯|\\[lc]?dots[bc]?(?![a-z])", "..."),
    (r"[×·⋅∗]|\\cdot|\\times|(?<=\d) ?x ?(?=10)", "*"),
    (r"[−–]", "-"),
    (r" ?(?:∈|\\in(?![a-z])) ?", " is in "),
    (r"\\[lr]?vert(?![a-z])|∣", "|"),
    (r"\\(?=(?:min|max)(?![a-z]))", ""),
    (rf"\\[dt]?frac ?{_BRACED} ?{_BRACED}", r"(\1)/(\2)"),
    (rf"(?:\\sum|[∑Σ])(?:_{_BRACED}|_\w)?(?:\^{_BRACED}|\^\w)? ?(\|[^|]{{1,40}}\||\w+(?:{_BRACED})?)", r"sum(\3)"),
    (r"<sup>([^<]{0,80})</sup>|\^\{([^{}]{0,80})\}", _power),
    (r"<sub>([^<]{0,80})</sub>|(?<=\w)\\?_\{([^{}]{0,80})\}", _subscript),
    (r"</?(?:code|em|strong|b|i|var|li|p)>|`|(?<!')\$|\$(?!')|\\[()]|\\(?=[_*\[\]{}#%])", ""),
    (r"(?<![\w)])\*\*(?=\S)|(?<=\S)\*\*(?![\w(-])", ""),
    # In `[1,100]` the comma parts two numbers.
    (r"(?!(?<=\[)\d+,\d{3}\])(?<![\d,])\d{1,3}(?:,\d{3}){1,20}\b", lambda found: found[0].replace(",", "")),
    (r"(?<![\d.,])(?<!\d )\d{1,3}(?: 000){1,6}\b", lambda found: found[0].replace(" ", "")),
    (r"[⁰¹²³⁴⁵⁶⁷⁸⁹⁻ⁿ]+", lambda found: "^" + found[0].translate(_SUPERSCRIPTS)),
    (r"[₀-₉ᵢⱼₖₙₘ]+", lambda found: "_" + found[0].translate(_SUBSCRIPTS)),
    (r"(?<=[\w)]) ?\^ ?(?=[-\w(])", "**"),
    (r"(?<![\w.])(\d+)[eE]\+?(\d{1,2})\b", r"\1*10**\2"),
    (rf"\| ?({_PATH}(?: ?[-+] ?{_PATH})?) ?\|", r"abs(\1)"),
    (rf"\b({_PATH})\.(?:length|size|len|Length|Count)\b(?:\(\))?", r"len(\1)"),
    (r"\b(?:length|size)\(", "len("),
    (rf"(?i)\b(?:the )?(?:length|size) of (?:the )?(?:array |list |string )?({_PATH})(?= *+(?:[<>=,]|$))", r"len(\1)"),
    (r"\b(\w{1,80}+)\.val(?:ue)?\b", r"\1[i]"),
    (r"[ \t]+", " "),
)
_REWRITES = [(re.compile(pattern), replacement) for pattern, replacement in _RULES]


def normalise(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()
