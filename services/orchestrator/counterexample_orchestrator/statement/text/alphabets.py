"""The characters that a phrase lists: "lowercase English letters, digits, and spaces ' '"."""

import re
import string

from counterexample_orchestrator.spec.expressions import CONSTANTS
from counterexample_orchestrator.statement.text.formulas import NotUnderstood

_CLASSES = {
    r"lower[- ]?cased?|small|lower": "LOWERCASE",
    r"upper[- ]?cased?|capital|upper": "UPPERCASE",
    r"letters?|alphabets?|alphabetic(?:al)?": "LETTERS",
    r"digits?|numeric(?:al)?|numbers|integers": "DIGITS",
    r"alphanumeric(?:al)?": "LETTERS DIGITS",
    r"printable|ascii": "PRINTABLE",
}
# Each stands for its characters unless the phrase spells some of them out.
_NAMED = {
    r"(?:white ?|blank )?spaces?": " ",
    r"square brackets?": "[]",
    r"(?:curly )?braces": "{}",
    r"(?:round )?(?:parenthes[ie]s|brackets?)": "()",
    r"plus(?:es)?": "+",
    r"minus(?:es)?|hyphens?|dash(?:es)?": "-",
    r"dots?|periods?": ".",
    r"commas?": ",",
    r"underscores?": "_",
    r"slash(?:es)?": "/",
    r"stars?|asterisks?": "*",
    r"question marks?": "?",
    r"exclamation (?:marks?|points?)": "!",
    r"vertical bars?": "|",
    r"symbols?|punctuation(?: marks?)?": string.punctuation,
}
_FILLER = (
    r"english|latin|decimal|only|and/or|and|or|of|the|an|a(?= [a-z]{2})|either|both|one|from|in|set|following|signs?"
    r"|characters?|chars?|operators?|open(?:ing)?|clos(?:ing|ed?)|some|any|i\.e\.|valid|just|with|special|string"
)
_END = r"""['"]?(\w)['"]?"""
_TOKEN = re.compile(
    rf"""[\s,:]*+(?:(?P<range>(?:between |(?:in )?(?:the )?range )?\[?{_END} ?(?:-|to|through|\.\.) ?{_END}\]?(?!\w)"""
    rf"""|between {_END} and {_END}(?!\w)|(?:the )?range \[{_END}, ?{_END}\])"""
    rf"""|(?P<quoted>'[^']{{1,40}}'|"[^"]{{1,40}}"|''')(?:s\b)?"""
    rf"""|(?P<word>(?!A\b)(?i:{"|".join([*_CLASSES, *_NAMED, _FILLER])})(?!\w))"""
    rf"""|(?P<bare>[^\s,(){{}}](?=(?:'?s)?(?:[\s,)}}]|$))|[()](?=,| and | or |$)(?<![^\s].))(?:'?s)?|[(){{}}-])"""
)


def read(phrase: str) -> str:
    """An expression for the string of all of them. Raises NotUnderstood if any word is left over."""
    phrase = re.sub(r"\band(?=[^\w\s/])", "and ", phrase)
    phrase = re.sub(r"\b(and|or) ?$", r"\1 .", phrase)  # the last character went with the full stop
    spelled, words, position = "", [], 0
    while position < len(phrase):
        if not (token := _TOKEN.match(phrase, position)):
            raise NotUnderstood
        position = token.end()
        if token["range"]:
            low, high = [ord(end) for end in token.groups()[1:7] if end]
            spelled += "".join(map(chr, range(low, min(high + 1, low + 128))))
        spelled += (token["quoted"] or "")[1:-1].replace("\\\\", "\\") + (token["bare"] or "")
        words += [token["word"].lower()] if token["word"] else []
    classes = {name for form, names in _CLASSES.items() if _any(form, words) for name in names.split()}
    classes -= {"LETTERS"} if classes & {"LOWERCASE", "UPPERCASE"} else set()
    classes -= {"PRINTABLE"} if len(classes) > 1 and not _any("printable", words) else set()
    # In "the letters 'A' and 'B'" the list says which letters.
    kept = [name for name in CONSTANTS if name in classes and (name == "PRINTABLE" or _apart(CONSTANTS[name], spelled))]
    spelled += "".join(alphabet for form, alphabet in _NAMED.items() if _any(form, words) and _apart(alphabet, spelled))
    if not kept and not spelled:
        raise NotUnderstood
    return " + ".join([*kept, *([repr("".join(dict.fromkeys(spelled)))] if spelled else [])])


def _any(form: str, words: list[str]) -> bool:
    return any(re.fullmatch(form, word) for word in words)


def _apart(characters: str, others: str) -> bool:
    return set(characters).isdisjoint(others)
