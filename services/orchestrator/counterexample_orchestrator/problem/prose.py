"""Constraints that a statement gives in words: "a non-empty array of distinct positive integers".

The errors here are lopsided on purpose. Reading too much only narrows the search; reading too little can raise a
false alarm. So phrases are read generously, and the caller drops any reading that an example contradicts.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from counterexample_orchestrator.problem import domains
from counterexample_orchestrator.problem.constraints import Place
from counterexample_orchestrator.problem.domains import Characters, Domain, Sequences

_NUMERALS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBER = rf"(-? ?\d+(?:\.\d+)?(?: ?(?:\*\*|\*|-|\+) ?\d+)*|(?:{'|'.join(_NUMERALS)})\b)"
_COLLECTION = r"\b(?:lists?|arrays?|sequences?|vectors?|sets?|tuples?|grid|matrix|elements?|entries|items?|members?)\b"
_COUNTED = r"(?:\w+ )?(?:element|item|character|letter|number|integer|value|word|string|entr|row|member)"
_SOME = re.compile(r"\b(?:at least one|some|contain(?:s|ing)? an?) $")
_SIZE = r"\b(?:length|size|long)\b"

# What a statement says of the result, or of a case to handle, is no promise about the input.
_LEAVES_THE_INPUT = re.compile(
    r"\b(?:return(?:s|ed|ing)?|output|result|answer|find|count|compute|calculate|determine|check|print|remove|filter"
    r"|if|whether|unless|otherwise|when|may(?! assume)|might|can(?! assume|not)|could|not necessarily|possibly)\b"
)
_BACK_TO_THE_INPUT = re.compile(r"\b(?:given|takes?|accepts?|receives?|assum\w+|guaranteed|supplied)\b")
_DESCRIBES_INPUT = re.compile(
    rf"{_BACK_TO_THE_INPUT.pattern}|\b(?:inputs?|parameters?|arguments?|you have|for an?|of an?|in an?|from an?"
    r"|is|are|be|has|have|contains?|consists?|containing|consisting)\b"
)
_ALPHABETS = (
    (r"\blower[- ]?case\b|\ba ?(?:-|to) ?z\b", "LOWERCASE"),
    (r"\b(?:upper[- ]?case|capital)\b", "UPPERCASE"),
    (r"\bdigits\b|\balphanumeric\b", "DIGITS"),
    (r"\bprintable\b|\bascii characters\b|\bsymbols\b|\bpunctuation\b", "PRINTABLE"),
    (r"(?<!by )\b(?:white)?spaces?\b|by (?:a |single )*spaces?", "' '"),
    (r"\bbinary strings?\b", "'01'"),
    (r"\bsquare brackets\b", "'[]'"),
    (r"\bparenthes[ie]s\b", "'()'"),
)


class _Clause(NamedTuple):
    text: str  # lower case
    original: str
    types: dict[str, Domain]

    def named(self, text: str) -> list[str]:
        """The parameters that `text` names. The article "a" names nothing."""
        words = set(
            re.findall(r"\w+", re.sub(r"\ba (?!(?:is|are|and|has|contains|consists|will|must)\b)(?=\w)", "", text))
        )
        return [name for name in self.types if name.lower() in words]

    def subjects(self, phrase: re.Match[str], fits: Callable[[Domain], bool], *, numbers: bool = False) -> list[str]:
        """The parameters that a phrase is about: those named beside it, or else all of the kind it describes."""
        suitable = [name for name, domain in self.types.items() if fits(domain)]
        before = re.split(r"\band (?:an?|the|two)\b|, (?:and )?an?\b", self.text[: phrase.start()])[-1]
        after = re.split(
            r",? and (?:an?|the|two)\b|, (?:an?|the|you)\b|[;(]|\b(?:that|which|where)\b", self.text[phrase.end() :]
        )[0]
        predicate = re.search(r"\b(?:is|are|be|has|have|contains?|consists?)\b", before)
        for nearby in (before, after) if predicate else (after, before):
            if named := self.named(nearby):
                return [name for name in named if name in suitable]
        if not numbers:
            return suitable
        scalars = [name for name in suitable if not isinstance(self.types[name], Sequences)]
        collections = [name for name in suitable if name not in scalars]
        in_collection = re.search(_COLLECTION, before) or re.match(rf"(?: \w+)? {_COLLECTION}", after)
        plural = re.match(r"(?: [\w-]+)?? \w+s\b", after) or phrase[0].endswith("s")
        if in_collection or (plural and len(scalars) < 2):
            return collections or (scalars if plural and not in_collection else [])
        return scalars

    def innermost(self, name: str) -> Place:
        return Place(name, len(domains.nesting(self.types[name])) - 1)


def read(sentence: str, types: dict[str, Domain], *, is_constraint: bool) -> list[str]:
    """`is_constraint`: the sentence stands in a list of constraints, so all of it is about the input."""
    found: list[str] = []
    for text in _about_the_input(sentence, is_constraint):
        clause = _Clause(text.lower(), text, types)
        for rule in (_signs, _ranges, _lengths, _structure, _alphabets, _choices):
            found += rule(clause)
    return list(dict.fromkeys(found))


def counts(sentence: str, types: dict[str, Domain]) -> Iterator[str]:
    """Wherever in a sentence they stand, "the n-th term" and "a list of size n" mean nothing for a negative n.

    In "key values are small", the name counts nothing.
    """
    for name in (name for name, domain in types.items() if isinstance(domain, domains.Integers)):
        uses = (
            r"\b@[-' ]?th\b",
            r"\b(?:size|length|first|last|top|exactly|from [01] (?:up )?to) @\b(?! ?[-+*/])",
            rf"(?<!\bthe )\b@ (?:times|steps|levels|days|{_COUNTED}s)\b(?! are\b)" if name != "a" else "(?!)",
        )
        if any(re.search(use.replace("@", re.escape(name)), sentence) for use in uses):
            yield f"{name} >= 0"


def frees_the_order(statement: str) -> bool:
    text = " ".join(statement.lower().replace("*", "").split())
    answer, free = r"\b(?:return\w*|answers?|results?|outputs?)\b", r"(?:does ?n[o']t matter|is (?:not |un)important)"
    forms = (rf"{answer}[^.]{{0,200}}\bin any order", rf"\border of (?:the )?[^.]{{0,60}}?{answer}[^.]{{0,80}} {free}")
    return any(re.search(form, text) for form in forms)


def marks_several_answers(code: str) -> bool:
    """As the prompt for an oracle asks."""
    return bool(re.search(r"^SEVERAL_ANSWERS *= *True\b", code, re.MULTILINE))


def allows_several_answers(statement: str) -> bool:
    text = " ".join(statement.lower().replace("*", "").split())
    forms = (
        r"\b(?:return|print|output|give) any(?: (?:one|of|such|valid|possible|correct|answer|solution)\b|\.)",
        r"\bany (?:one )?(?:of them|such \w+|valid \w+) (?:is|will be|may be|can be|will do)\b",
        r"\b(?:several|multiple|many|more than one) (?:\w+ ){0,2}(?:answers?|solutions?)\b[^.]{0,80}\bany\b",
    )
    return any(re.search(form, text) for form in forms)


def _about_the_input(sentence: str, is_constraint: bool) -> Iterator[str]:
    lower = sentence.lower()
    if len(lower) != len(sentence):
        sentence = lower
    start = 0
    while True:
        leaves = _LEAVES_THE_INPUT.search(lower, start)
        end = leaves.start() if leaves else len(lower)
        if is_constraint or _DESCRIBES_INPUT.search(lower, start, end):
            yield sentence[start:end]
        if not leaves:
            return
        # "Return the largest member of a non-empty list" comes back to the input; "if the given list is…" does not.
        conditional = leaves[0] in ("if", "whether", "unless", "when", "may", "might", "can", "could")
        back = re.compile(rf"{_BACK_TO_THE_INPUT.pattern}|\b(?:of|in|from|for) (?:an?|two)\b").search(lower, end)
        if conditional or not back:
            return
        if re.search(r"\b(?:if|whether|unless)\b", lower[end : back.start()]):
            return
        start = back.start()


def _holds_numbers(domain: Domain) -> bool:
    return domains.is_numeric(domains.nesting(domain)[-1])


def _is_sequence(domain: Domain) -> bool:
    return isinstance(domain, Sequences)


def _holds_text(domain: Domain) -> bool:
    return isinstance(domains.nesting(domain)[-1], Characters)


def _number(text: str) -> str:
    return str(_NUMERALS.index(text)) if text in _NUMERALS else text.replace(" ", "")


def _signs(clause: _Clause) -> Iterator[str]:
    words = (
        r"\b(?:(non[- ]?|no |not |never (?:be )?|cannot be )?(positive|negative)|natural(?= numbers?)|non[- ]?zero)\b"
    )
    phrases = list(re.finditer(words, clause.text))
    mixed = {phrase[2] for phrase in phrases if not phrase[1]} >= {"positive", "negative"}
    for phrase in [] if mixed else phrases:
        if _SOME.search(clause.text, 0, phrase.start()):
            lists = clause.subjects(phrase, lambda domain: _is_sequence(domain) and _holds_numbers(domain))
            sign = {"positive": ">", "negative": "<"}.get(phrase[0])
            yield from (f"any(member {sign} 0 for member in {name})" for name in lists if sign)
            continue
        if phrase[2]:
            template = {"positive": ("@ > 0", "@ <= 0"), "negative": ("@ < 0", "@ >= 0")}[phrase[2]][bool(phrase[1])]
            template = template.replace("> 0", ">= 0") if re.search("or zero|zero or", clause.text) else template
        elif re.search(r"\b(?:largest|highest|leading|first|last) $", clause.text[: phrase.start()]):
            # Which end of a list is its "leading" one is anyone's guess, so it is both.
            lists = clause.subjects(phrase, lambda domain: _is_sequence(domain) and _holds_numbers(domain))
            yield from (f"{name}[0] != 0 and {name}[-1] != 0" for name in lists)
            continue
        else:
            template = "@ > 0" if phrase[0] == "natural" else "@ != 0"
        for name in clause.subjects(phrase, _holds_numbers, numbers=True):
            yield clause.innermost(name).each(template)


def _ranges(clause: _Clause) -> Iterator[str]:
    forms = (
        (rf"(?:between|from|range(?: of| from)?) {_NUMBER} (?:and|to) {_NUMBER}", "{0} <= @ <= {1}"),
        (rf"(?:range(?: of)?|interval|in|within) \[{_NUMBER}(?:,|\.\.) ?{_NUMBER}\]", "{0} <= @ <= {1}"),
        (rf"(?:at least|no[t]? (?:less|fewer|smaller) than|greater than or equal to) {_NUMBER}", "@ >= {0}"),
        (
            rf"(?:at most|up to|no[t]? (?:more|greater|larger|longer) than|not exceed|less than or equal to) {_NUMBER}",
            "@ <= {0}",
        ),
        (rf"(?<!no )(?<!not )(?:less|smaller|fewer) th[ae]n {_NUMBER}", "@ < {0}"),
        (rf"(?<!no )(?<!not )(?:greater|larger|more|bigger) th[ae]n {_NUMBER}", "@ > {0}"),
    )
    for pattern, form in forms:
        for phrase in re.finditer(rf"\b{pattern}", clause.text):
            template = form.format(*map(_number, phrase.groups()))
            rest = clause.text[phrase.end() :]
            if re.match(r" (?:distinct|unique|different)\b", rest):
                yield from (
                    template.replace("@", f"len(set({name}))") for name in clause.subjects(phrase, _is_sequence)
                )
            elif re.search(r"\b(?:sum|total|product|difference)\b", clause.text[: phrase.start()]):
                lists = clause.subjects(phrase, lambda domain: _is_sequence(domain) and _holds_numbers(domain))
                is_plain_sum = re.match(
                    r"(?:the )?sum of (?:all )?(?:the )?(?:\w+ (?:in|of) )?\w+ (?:is|does|will)", clause.text
                )
                yield from (template.replace("@", f"sum({name})") for name in lists if is_plain_sum)
            elif re.search(_SIZE, clause.text[: phrase.start()]) or re.match(rf" (?:{_COUNTED}|{_SIZE})", rest):
                of_members = re.search(r"\b(?:each|every) (?:word|string|row)\b", clause.text)
                for name in clause.subjects(phrase, _is_sequence):
                    nested = of_members and len(domains.nesting(clause.types[name])) > 2
                    yield Place(name, 1 if nested else 0).each(template.replace("@", "len(@)"))
            elif not re.match(r" (?!and\b|inclusive\b|or\b)\w", rest):  # "at most two digits" bounds no value
                for name in clause.subjects(phrase, _holds_numbers, numbers=True):
                    yield clause.innermost(name).each(template)


def _lengths(clause: _Clause) -> Iterator[str]:
    for phrase in re.finditer(r"\b(?:non[- ]?empty|(?:not|never|cannot) (?:be )?empty)\b(?! sub)", clause.text):
        of_strings = re.match(r" (?:\w+ )?(?:strings|words)\b", clause.text[phrase.end() :])
        for name in clause.subjects(phrase, _is_sequence):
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
        for name in clause.subjects(phrase, _is_sequence):
            yield f"len({name}) % 2 == {int('odd' in phrase.groups())}"
    one_length = r"length of (?:the )?(\w+)(?: list| array| string)?"
    if linked := re.search(
        rf"{one_length} (?:is|equals|is equal to) the {one_length}(?: (minus|plus) {_NUMBER})?", clause.text
    ):
        first, second = (clause.named(f"{each} is") for each in linked.groups()[:2])
        offset = f" {'-' if linked[3] == 'minus' else '+'} {_number(linked[4])}" if linked[3] else ""
        yield from [f"len({first[0]}) == len({second[0]}){offset}"] if first and second else []
    if re.search(r"\b(?:same|equal)[- ](?:length|size)s?\b", clause.text):
        names = [name for name in clause.named(clause.text) or clause.types if _is_sequence(clause.types[name])]
        yield from (f"len({other}) == len({names[0]})" for other in names[1:])
        if len(names) == 1 and len(domains.nesting(clause.types[names[0]])) > 2:
            yield f"is_rectangular({names[0]})"
    for phrase in re.finditer(
        r"\b(?:(\w) ?[x*] ?(\w)|square|rectangular)(?= (?:\w+ )?(?:grid|matrix|board))", clause.text
    ):
        for name in clause.subjects(phrase, lambda domain: len(domains.nesting(domain)) > 2):
            square = phrase[0] == "square" or (phrase[1] and phrase[1] == phrase[2])
            yield Place(name, 1).each(f"len(@) == len({name})") if square else f"is_rectangular({name})"


def _structure(clause: _Clause) -> Iterator[str]:
    text = clause.text
    is_task = re.search(r"\b(?:sort|sorting|sorts|unsorted|not sorted|rotated|should be|must be sorted by)\b", text)
    ordered = re.search(r"\b(?:sorted|(?:non-?)?(?:in|de)creasing|ascending|descending)\b(?! sub)", text)
    if ordered and not is_task:
        downwards = re.search(r"\bdescending|non-?increasing|(?<!non-)(?<!non)decreasing", text)
        for phrase in re.finditer(ordered[0], text):
            for name in clause.subjects(phrase, _is_sequence):
                yield f"{'is_descending' if downwards else 'is_sorted'}({name})"
    unique = (
        r"\b(?:distinct|unique|different|no (?:duplicate|repeat)\w*|without duplicates|strictly (?:in|de)creasing)\b"
    )
    for phrase in re.finditer(
        rf"(?<!number of )(?<!many )(?<!\d ){unique}(?! (?:ways|solution|answer|sub|pair|ind))", text
    ):
        of_characters = re.search(r"\b(?:characters|letters)\b", text)
        for name in clause.subjects(phrase, _is_sequence):
            if bool(of_characters) == domains.is_text(clause.types[name]):
                yield f"is_distinct({name})"
    for phrase in re.finditer(r"\b(?:balanced|well[- ]formed|valid) (?:parenthes|bracket)", text):
        yield from (f"is_balanced({name})" for name in clause.subjects(phrase, domains.is_text))


def _alphabets(clause: _Clause) -> Iterator[str]:
    cue = r"\b(?:consist\w*|only|composed|made (?:up )?of|strings? of|is an?|binary strings?|are|is either"
    cue += r"|(?<=\] )is|contain\w*)\b"
    phrase = re.search(rf"{cue}|\b(?:lower|upper)[- ]?case (?:english )?(?:strings?|words?)", clause.text)
    if not phrase:
        return
    parts = [name for pattern, name in _ALPHABETS if re.search(pattern, clause.text)]
    if re.search(r"\bletters?\b|\balpha", clause.text) and not {"LOWERCASE", "UPPERCASE"} & {*parts}:
        parts.insert(0, "LETTERS")
    quoted = "".join(
        first or second for first, second in re.findall(r"(?<!\w)(?:'([^'])'|\"([^\"])\")", clause.original)
    )
    quoted += "".join(re.findall(r"""(?<!\w)['"]([()\[\]{}<>]{2,})['"]""", clause.original))
    closed = re.search(
        r"\b(?:consist\w*|only|composed|made|strings? of|either|binary)\b|case (?:english )?(?:letter|str|word)",
        clause.text,
    )
    if quoted and not re.search(r"'\w' ?(?:-|to) ?'\w'", clause.original):
        parts = [part for part in parts if part not in ("'()'", "'[]'")] + [repr(quoted)]
    if cell := re.fullmatch(r"(\w+)((?:\[\w\])+) is (?:either )?(?:'.'|\".\"|,? (?:or )?)+", clause.original):
        place, levels = Place(cell[1], cell[2].count("[")), domains.nesting(clause.types.get(cell[1], Characters()))
        if place.depth < len(levels) and _holds_text(levels[place.depth]):
            yield place.each(f"@ in {quoted!r}" if place.depth == len(levels) - 1 else f"@ in {list(quoted)!r}")
            return
    if parts and closed and parts != ["' '"]:
        for name in clause.subjects(phrase, _holds_text):
            yield clause.innermost(name).each(f"@ in {' + '.join(parts)}")


def _choices(clause: _Clause) -> Iterator[str]:
    for phrase in re.finditer(
        r"\b(?:(?:is|are|either|only) (-?\d+(?:, -?\d+)*,? (?:or|and) -?\d+)|binary (?=array|matrix|grid|list))",
        clause.text,
    ):
        allowed = ", ".join(re.findall(r"-?\d+", phrase[1] or "0 1"))
        for name in clause.subjects(phrase, _holds_numbers):
            yield clause.innermost(name).each(f"@ in ({allowed})")
