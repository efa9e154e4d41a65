"""Signs, ranges and lengths in running text."""

import re
from collections.abc import Iterator

from counterexample_orchestrator.problem import domains
from counterexample_orchestrator.problem.constraints import Place
from counterexample_orchestrator.problem.prose.clause import (
    COUNTED,
    NUMBER,
    Clause,
    digits_of,
    holds_numbers,
    is_sequence,
)

_SOME = re.compile(r"\b(?:at least one|some|contain(?:s|ing)? an?) $")
_SIZE = r"\b(?:lengths?|size|long)\b"


def signs(clause: Clause) -> Iterator[str]:
    words = (
        r"\b(?:(non[- ]?|no |not |never (?:be )?|cannot be )?(positive|negative)|natural(?= numbers?)|non[- ]?zero)\b"
    )
    phrases = list(re.finditer(words, clause.text))
    mixed = {phrase[2] for phrase in phrases if not phrase[1]} >= {"positive", "negative"}
    for phrase in [] if mixed else phrases:
        if _SOME.search(clause.text, 0, phrase.start()):
            lists = clause.subjects(phrase, lambda domain: is_sequence(domain) and holds_numbers(domain))
            sign = {"positive": ">", "negative": "<"}.get(phrase[0])
            yield from (f"any(member {sign} 0 for member in {name})" for name in lists if sign)
            continue
        if phrase[2]:
            template = {"positive": ("@ > 0", "@ <= 0"), "negative": ("@ < 0", "@ >= 0")}[phrase[2]][bool(phrase[1])]
            template = template.replace("> 0", ">= 0") if re.search("or zero|zero or", clause.text) else template
        elif re.search(r"\b(?:largest|highest|leading|first|last) $", clause.text[: phrase.start()]):
            # Which end of a list is its "leading" one is anyone's guess, so it is both.
            lists = clause.subjects(phrase, lambda domain: is_sequence(domain) and holds_numbers(domain))
            yield from (f"{name}[0] != 0 and {name}[-1] != 0" for name in lists)
            continue
        else:
            template = "@ > 0" if phrase[0] == "natural" else "@ != 0"
        for name in clause.subjects(phrase, holds_numbers, numbers=True):
            yield clause.innermost(name).each(template)


def ranges(clause: Clause) -> Iterator[str]:
    forms = (
        (rf"(?:between|from|range(?: of| from)?) {NUMBER} (?:and|to) {NUMBER}", "{0} <= @ <= {1}"),
        (rf"(?:range(?: of)?|interval|in|within) \[{NUMBER}(?:,|\.\.) ?{NUMBER}\]", "{0} <= @ <= {1}"),
        (rf"(?:at least|no[t]? (?:less|fewer|smaller) than|greater than or equal to) {NUMBER}", "@ >= {0}"),
        (
            rf"(?:at most|up to|no[t]? (?:more|greater|larger|longer) than|not exceed|less than or equal to) {NUMBER}",
            "@ <= {0}",
        ),
        (rf"(?<!no )(?<!not )(?:less|smaller|fewer) th[ae]n {NUMBER}", "@ < {0}"),
        (rf"(?<!no )(?<!not )(?:greater|larger|more|bigger) th[ae]n {NUMBER}", "@ > {0}"),
    )
    for pattern, form in forms:
        for phrase in re.finditer(rf"\b{pattern}", clause.text):
            template = form.format(*map(digits_of, phrase.groups()))
            rest = clause.text[phrase.end() :]
            if re.match(r" (?:distinct|unique|different)\b", rest):
                yield from (template.replace("@", f"len(set({name}))") for name in clause.subjects(phrase, is_sequence))
            elif re.search(r"\b(?:sum|total|product|difference)\b", clause.text[: phrase.start()]):
                lists = clause.subjects(phrase, lambda domain: is_sequence(domain) and holds_numbers(domain))
                is_plain_sum = re.match(
                    r"(?:the )?sum of (?:all )?(?:the )?(?:\w+ (?:in|of) )?\w+ (?:is|does|will)", clause.text
                )
                yield from (template.replace("@", f"sum({name})") for name in lists if is_plain_sum)
            elif re.search(_SIZE, clause.text[: phrase.start()]) or re.match(rf" (?:{COUNTED}|{_SIZE})", rest):
                of_members = re.search(r"\b(?:each|every|all(?: the)?) (?:word|string|row)s?\b", clause.text)
                for name in clause.subjects(phrase, is_sequence):
                    nested = of_members and len(domains.nesting(clause.types[name])) > 2
                    yield Place(name, 1 if nested else 0).each(template.replace("@", "len(@)"))
            elif not re.match(r" (?!and\b|inclusive\b|or\b)\w", rest):  # "at most two digits" bounds no value
                for name in clause.subjects(phrase, holds_numbers, numbers=True):
                    yield clause.innermost(name).each(template)


def lengths(clause: Clause) -> Iterator[str]:
    for phrase in re.finditer(r"\b(?:non[- ]?empty|(?:not|never|cannot) (?:be )?empty)\b(?! sub)", clause.text):
        of_strings = re.match(r" (?:\w+ )?(?:strings|words)\b", clause.text[phrase.end() :])
        for name in clause.subjects(phrase, is_sequence):
            nested = (
                of_strings
                and len(domains.nesting(clause.types[name])) > 2
                and "array of" not in clause.text[phrase.end() :]
            )
            yield Place(name, 1 if nested else 0).each("len(@) >= 1")
    parity = re.fullmatch(r"(len\(\w+\)|\w+) is (?:an )?(even|odd)(?: number| integer)?\.?", clause.original)
    if parity and (parity[1].startswith("len(") or isinstance(clause.types.get(parity[1]), domains.Integers)):
        yield f"{parity[1]} % 2 == {int(parity[2] == 'odd')}"
    for phrase in re.finditer(
        r"\b(even|odd)(?:[- ]length| number of (?!times)\w+s)\b|length is (even|odd)", clause.text
    ):
        for name in clause.subjects(phrase, is_sequence):
            yield f"len({name}) % 2 == {int('odd' in phrase.groups())}"
    one_length = r"length of (?:the )?(\w+)(?: list| array| string)?"
    if linked := re.search(
        rf"{one_length} (?:is|equals|is equal to) the {one_length}(?: (minus|plus) {NUMBER})?", clause.text
    ):
        first, second = (clause.named(f"{each} is") for each in linked.groups()[:2])
        offset = f" {'-' if linked[3] == 'minus' else '+'} {digits_of(linked[4])}" if linked[3] else ""
        yield from [f"len({first[0]}) == len({second[0]}){offset}"] if first and second else []
    if re.search(r"\b(?:same|equal)[- ](?:length|size)s?\b", clause.text):
        names = [name for name in clause.named(clause.text) or clause.types if is_sequence(clause.types[name])]
        yield from (f"len({other}) == len({names[0]})" for other in names[1:])
        if len(names) == 1 and len(domains.nesting(clause.types[names[0]])) > 2:
            yield f"is_rectangular({names[0]})"
    for phrase in re.finditer(
        r"\b(?:(\w) ?[x*] ?(\w)|square|rectangular)(?= (?:\w+ )?(?:grid|matrix|board))", clause.text
    ):
        for name in clause.subjects(phrase, lambda domain: len(domains.nesting(domain)) > 2):
            square = phrase[0] == "square" or (phrase[1] and phrase[1] == phrase[2])
            yield Place(name, 1).each(f"len(@) == len({name})") if square else f"is_rectangular({name})"
