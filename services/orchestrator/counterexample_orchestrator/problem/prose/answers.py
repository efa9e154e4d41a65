"""What a statement says of its answers: that their order is free, or that several are right."""

import re

_ANSWER = r"\b(?:return\w*|answers?|results?|outputs?|print\w*)\b"
_FREE = r"(?:does ?n[o']t matter|is (?:not |un)important|is irrelevant|(?:may|can) be (?:changed|arbitrary|any))"
_ANY_ORDER = (
    rf"{_ANSWER}[^.]{{0,200}}\bin (?:any|(?:any? )?arbitrary|whatever) order",
    rf"\border (?:of|in which) (?:the )?[^.]{{0,60}}?{_ANSWER}[^.]{{0,80}} {_FREE}",
    rf"\bthe order of (?:the )?(?:elements|\w+ in the (?:list|array)) {_FREE}",
    rf"{_ANSWER}[^.]{{0,200}}[.,(] ?(?:the )?order {_FREE}",
    r"\bany order (?:is|will be) (?:accepted|acceptable|fine|allowed)",
)
_ENUMERATES = (r"\b(?:generate|return|find|list) all (?:[\w-]+ ){0,3}(?:combinations|permutations|subsets)\b",)
_ORDERS = (r"\border|sort|lexicograph|creasing|scending",)
_ONE_ANSWER = (
    r"\b(?:exactly|only) one (?:\w+ )?(?:solution|answer)",
    r"\b(?:solution|answer) (?:\w+ ){0,4}unique\b|\bunique (?:solution|answer)",
)
_GIVE = r"\b(?:return|print|output|give|find|construct)"
# As an example's explanation puts it. Where the order is free, that is all that it means.
_SHOWS_ANOTHER = (
    r"\b(?:is|are|be) also (?:accepted|(?:an? )?(?:valid|acceptable|correct) (?:answer|output|solution|result))",
    r"\banother (?:valid|accepted|correct|possible) (?:answer|output|solution) is\b",
)
_SEVERAL = (
    rf"{_GIVE} any(?: (?:one|of|such|valid|possible|correct|answer|solution|suitable|optimal)\b|\.|$)",
    rf"{_GIVE} any (?:\w+ ){{1,3}}(?:that|which|satisfying|such that|with)\b",
    rf"{_GIVE} (?:the |an? )?(?:ind(?:ex|ices)|position) (?:of|to) any (?:one )?of\b",
    rf"{_GIVE} (?:either (?:one|of them)|an arbitrary one)\b",
    r"(?<!if )(?<!whether )\bany (?:one )?(?:of them|of these|answer|solution|(?:such|valid|correct) \w+) "
    r"(?:is|will be|may be|can be|will do)\b",
    r"\b(?:several|multiple|many|more than one) (?:[\w-]+ ){0,3}(?:answers?|solutions?|results?)\b"
    r"[^.]{0,80}\bany\b(?! order)",
    r"\bif there (?:are|is|exists?) (?:several|multiple|many|more than one)\b[^.]{0,100}\b(?:any|either)\b(?! order)",
)


def frees_the_order(statement: str) -> bool:
    return _says(_ANY_ORDER, statement) or (_says(_ENUMERATES, statement) and not _says(_ORDERS, statement))


def promises_one_answer(line: str) -> bool:
    return _says(_ONE_ANSWER, line)


def allows_several_answers(statement: str) -> bool:
    return _says(_SEVERAL, statement) or (_says(_SHOWS_ANOTHER, statement) and not frees_the_order(statement))


def marks_several_answers(code: str) -> bool:
    """As the prompt for an oracle asks."""
    return bool(re.search(r"^SEVERAL_ANSWERS *= *True\b", code, re.MULTILINE))


def _says(forms: tuple[str, ...], statement: str) -> bool:
    text = " ".join(re.sub(r"[*`]", "", statement.lower()).split())
    return any(re.search(form, text) for form in forms)
