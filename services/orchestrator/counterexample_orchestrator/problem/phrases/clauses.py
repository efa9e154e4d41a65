"""A clause in words: its subject, its verb, and the rules that read the rest."""

import re
from contextlib import suppress

from counterexample_orchestrator.problem import domains
from counterexample_orchestrator.problem.notation import NotUnderstood
from counterexample_orchestrator.problem.phrases import lists, networks, values
from counterexample_orchestrator.problem.phrases.context import Context
from counterexample_orchestrator.problem.phrases.subjects import MEMBER, Thing, things

_WILL = r"(?:(?:is|are) guaranteed to |(?:will|must|shall|should|can(?= only)) )?(?:always |all |both |each )?"
_HAS = r"(?:ha(?:s|ve)|contains?|includes?|consists?(?: only| entirely| solely)? of|consists?)"
_VERBS = (
    (rf"(?:(?:does|do|will|must)(?: not|n't)|never|cannot|won't) {_HAS}|{_WILL}{_HAS} (?:no|neither)", "has no"),
    (r"(?:(?:does|do|will|must)(?: not|n't)|never|cannot|won't) exceeds?", "is at most"),
    (r"(?:(?:does|do|will)(?: not|n't)|never)(?= (?:exist|appear|occur))", "not"),
    (r"(?:(?:will|must) (?:not|never)|cannot|won't) be", "is not"),
    (rf"{_WILL}(?:is|are|be) (?:only )?(?:composed|made(?: up)?|comprised)(?: only)? of", "has only"),
    (rf"{_WILL}(?:only {_HAS}|{_HAS} only)", "has only"),
    (rf"{_WILL}{_HAS}", "has"),
    (rf"(?:may|can|might) {_HAS}", "may have"),
    (rf"{_WILL}equals?(?: to)?", "is equal to"),
    (rf"{_WILL}(?:is|are|be|lies?)(?: all| both| always| guaranteed to be)?", "is"),
    (rf"{_WILL}(?=(?:also )?(?:appear|exist|occur|represent|form|describe|fit)s?\b)", ""),
)
VERB = re.compile(rf"(?i) (?:{'|'.join(f'({pattern})' for pattern, _ in _VERBS)})(?:(?<= )|:? )")
_PARAPHRASES = (
    (r"^(?:each|every) node(?: (?:in|of) .+)? has a (?:unique|distinct|different) value$", "all nodes are unique"),
    (rf"^(at least|at most|exactly) (\w+) {MEMBER} (?:of|in) (.+) (?:is|are) (?:equal to )?(\S+)$", r"\3 has \1 \2 \4"),
    (r"^(.+) (?:has|have|contains?) (between .+|from .+) (?:nodes|elements)$", r"the length of \1 is \2"),
    (r"^there (?:will be|are) (at most \w+ digits after the decimal point) in (.+)$", r"\2 has \1"),
    # A tree is no higher than it has nodes. That would cost too many trees where the height is small.
    (r"^the (?:height|depth) of (.+ tree (?:is|will|does) .*(?:\d{4}|10\*\*\d)\]?)$", r"the length of \1"),
    (r"^(.+) represents a number that (does not .+)$", r"\1 \2"),
    (r"^(.+) (?:does|do|will) not (?:start|begin) with (?:a )?(?:'0'|0|zero)$", r"\1 has no leading zeros"),
    (r"^(?:each|every|any) pair of \w+ (?:has|is connected by) (at most one \w+)$", r"the graph has \1"),
    (r"^no \w+ (?:is connected|has an edge) to itself$", "the graph has no self-loops"),
    (
        r"^(?:you can|it is possible to) (?:reach|get to|travel to) (?:any|every) \w+ "
        r"from (?:any|every) other(?: \w+)?$",
        "the graph is connected",
    ),
)


def predication(text: str, context: Context) -> list[str]:
    verb = VERB.search(text)
    if not verb:
        raise NotUnderstood
    predicate = f"{_VERBS[(verb.lastindex or 1) - 1][1]} {text[verb.end() :]}".strip()
    return said_of(text[: verb.start()], predicate, context)


def existence(text: str, context: Context) -> list[str]:
    """ "There is at least one 0 in mat" is "mat has at least one 0"."""
    if twins := re.fullmatch(rf"(?i)no two ({MEMBER}(?: (?:in|of) .+)?) (?:are|will be) (?:the same|equal)", text):
        return said_of(twins[1], "is unique", context)
    for pattern, replacement in _PARAPHRASES:
        if re.fullmatch(pattern, text, re.I):
            return predication(re.sub(pattern, replacement, text, flags=re.I), context)
    text = re.sub(r"(?i)^there (?:will not|won't|cannot) be (?:any )?", "there are no ", text)
    found = re.fullmatch(r"(?i)(?:there (?:is|are|will be|exists?) |(?=no ))(.+?)(?: (?:in|among) (.+))?", text)
    if not found:
        raise NotUnderstood
    for subject in [found[2]] if found[2] else ["the graph", "the input", "the grid", "the array"]:
        with suppress(NotUnderstood):
            return said_of(subject, f"has {found[1]}", context)
    raise NotUnderstood


def said_of(subject: str, predicate: str, context: Context) -> list[str]:
    if re.fullmatch(networks.SUBJECT, subject):
        with suppress(NotUnderstood):
            return networks.RULES.read(predicate, [networks.edge_list(context)], context)
    if re.fullmatch(r"(?i)is separated by (?:a )?(?:single|one) spaces?", predicate):
        owner = re.fullmatch(r"(?i)(?:all )?(?:the )?words(?: (?:in|of) (.+))?", subject)
        if owner:
            return said_of(owner[1] or "the string", "has words separated by a single space", context)
    together = re.fullmatch(r"(?i)(?:all )?(?:the )?\w+ (?:of|in) (\w+) and (\w+) combined", subject)
    if together and predicate in ("is unique", "is distinct"):
        wholes = (*together.groups(), " + ".join(together.groups()))
        return context.translator.expressions([f"is_distinct({each})" for each in wholes])
    about = things(subject, context.names)
    with suppress(NotUnderstood):
        return context.translator.expressions(_among_themselves(about, predicate))
    for rules in (lists.RULES, values.RULES):
        with suppress(NotUnderstood):
            return rules.read(predicate, about, context)
    if all(each.text in context.names.types for each in about):
        return networks.RULES.read(predicate, [each.text for each in about], context)
    raise NotUnderstood


def _among_themselves(about: list[Thing], predicate: str) -> list[str]:
    """Predicates that relate their subjects to one another."""
    first, others = about[0], about[1:]
    if re.fullmatch(r"(?i)(?:is of|is|has) (?:the )?(?:same|equal) (?:length|size)s?", predicate):
        if owner := re.fullmatch(r"(\w+)\[_\w+\]", first.text):
            return [f"is_rectangular({owner[1]})", *(f"len({each.text}) == len({owner[1]}[0])" for each in others)]
        if others:
            return [f"len({each.text}) == len({first.text})" for each in others]
    are_single = others and all("[_m" not in each.text and not domains.has_nodes(each.domain) for each in about)
    if are_single and re.fullmatch(r"(?i)is (?:pairwise )?(?:distinct|different|not equal)", predicate):
        return [f"{one.text} != {other.text}" for at, one in enumerate(about) for other in about[at + 1 :]]
    if len(others) == 1 and re.fullmatch(r"(?i)is anagrams(?: of each other)?", predicate):
        return [f"len({others[0].text}) == len({first.text})", f"is_anagram({others[0].text}, {first.text})"]
    raise NotUnderstood
