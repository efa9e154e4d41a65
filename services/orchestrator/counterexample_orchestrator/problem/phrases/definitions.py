"""Where a statement brings in a name: `n == grid.length`, "an m x n grid", `edges[i] = [u, v]`."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from counterexample_orchestrator.problem import domains
from counterexample_orchestrator.problem.domains import Sequences
from counterexample_orchestrator.problem.notation import COMPARISON, NotUnderstood, Translator
from counterexample_orchestrator.problem.phrases.sections import Line
from counterexample_orchestrator.problem.phrases.subjects import things
from counterexample_orchestrator.problem.phrases.vocabulary import ANY_ROW

ROW = re.compile(r"\b(\w+)\[([a-z])\] ?(?:==?|is) ?[\[(]((?:[A-Za-z]\w*, ?)+[A-Za-z]\w*)[\])]")
_FIELD = re.compile(r"(\w+) ==? (\w+)\[([a-z])\]\[(\d)\]")
_WIDTH = re.compile(r"len\((\w+)\[\w\]\)(?= ?==(?:[^<>]*==)? ?([2-8])$)")
_LENGTH = re.compile(r"len\((\w+)((?:\[\w\])*)\)")
_LINEAR = re.compile(r"(len\(\w+\)) ?==? ?(?:([A-Za-z]\w*) ?([-+*]) ?(\d)|(\d) ?\*? ?([A-Za-z]\w*))")
_SIZE = r"([A-Za-z]\b(?: ?[-+] ?1\b)?+)(?! ?[-+*/x] )"
_KIND = r"(?:array|list|string|sequence|permutation)s?"
_NAMES = r"(\w+(?:(?:, |,? and )\w+){0,3})"
# Each gives the lists first and the size second.
_SIZES_IN_WORDS = (
    (rf"\b{_KIND},? {_NAMES},? (?:(?:both|each) )?(?:of|with) (?:the same |equal )?(?:length|size) {_SIZE}", False),
    (rf"\b{_KIND} (\w+) (?:consisting of|of|with|containing) {_SIZE} (?:[\w-]+ ){{0,2}}\w+s\b", False),
    (rf"\b{_KIND} of {_SIZE} (?:[\w-]+ ){{0,2}}?\w+s,? (\w+)", True),
    (r"\b([A-Za-z]) is (?:len\(|the (?:length|size) of (?:the )?(?:array |list |string )?)(\w+)", True),
)
_GRID = re.compile(r"\b([A-Za-z]) ?[x*] ?([A-Za-z]) (?:[\w-]+ ){0,3}?(?:grid|matrix|board|array|maze|image)\b,? ?(\w*)")
_NODES = re.compile(r"(?i:the )?(?:total )?number of nodes (?:in|of) (.+) is (?:in the |equal to )?([A-Za-z]\w*)")


class Definitions:
    """Teaches a translator the statement's names."""

    def __init__(self, translator: Translator, examples_allow: Callable[[str], bool]) -> None:
        self._translator, self._names, self._allows = translator, translator.names, examples_allow
        # What defining a name says of the input, by the quote that says it.
        self.implied: dict[str, list[str]] = {}
        self.spent: set[str] = set()  # lines that say nothing else

    def learn(self, lines: Sequence[Line], sentences: Sequence[Line]) -> None:
        formulas = [line for line in lines if line.listed or (COMPARISON.search(line.text) and not line.is_example)]
        for name in {name for line in formulas for name in re.findall(r"\b[A-Za-z][^\W_]*|\w+", line.text)}:
            self._names.named |= {self._names.exact(name) or ""}
        self._names.named |= {name for line in formulas for name in re.findall(r"\w+", line.text)}
        for line in [*(each for each in lines if each.listed), *sentences]:
            self._rows(line)
        for line in formulas:
            self._field(line)
            self._lengths(line)
        for line in [*(each for each in lines if each.listed), *sentences]:
            for length, size in self._sizes_in_words(line.text):
                self._equate(line, length, size)
        for line in formulas:
            self._linear(line)
        self._count_of_the_only_list(sentences)

    def _count_of_the_only_list(self, sentences: Sequence[Line]) -> None:
        """In "there are n children" with one list of numbers, n is its length."""
        lists = [name for name, domain in self._translator.types.items() if isinstance(domain, Sequences)]
        is_counted = any(re.search(r"\b(?:are|have|has|of) n [a-z]{3}", each.text) for each in sentences)
        is_flat = len(lists) == 1 and len(domains.nesting(self._translator.types[lists[0]])) == 2
        if is_counted and is_flat and len(self._translator.types) <= 2 and not self._names.knows("n"):
            are_all_named = all(name in self._names.named for name in self._translator.types)
            self._names.sizes |= {"n": f"len({lists[0]})"} if are_all_named else {}

    def _rows(self, line: Line) -> None:
        for name, index, listed in ROW.findall(line.text):
            fields = re.split(", ?", listed)
            owner = self._list(name)
            if owner and owner not in self._names.widths and self._imply(line, f"len({owner}[i]) == {len(fields)}"):
                self._names.add_fields(owner, fields, index)

    def _field(self, line: Line) -> None:
        field = _FIELD.fullmatch(line.text)
        if field and (owner := self._list(field[2])) and not self._names.knows(field[1]):
            self._names.add_field(field[1], owner, int(field[4]), field[3])

    def _lengths(self, line: Line) -> None:
        for name, width in _WIDTH.findall(line.text):
            if owner := self._list(name):
                self._names.widths.setdefault(owner, int(width))
        for run in re.split(r"<=|>=|!=|<|>|, | and ", line.text):
            sides = [side.strip() for side in re.split(r"={1,3}", run)]
            unknown = [side for side in sides if side.isidentifier() and not self._names.knows(side)]
            lengths = sorted(filter(None, map(_LENGTH.fullmatch, sides)), key=lambda length: len(length[2]))
            if unknown and lengths and (owner := self._list(lengths[0][1])):
                depth = lengths[0][2].count("[")
                if depth == 0 or (depth == 1 and self._imply(line, f"is_rectangular({owner})")):
                    self._names.sizes |= dict.fromkeys(unknown, f"len({owner}{ANY_ROW * depth})")
                    self.spent |= {line.quote} if len(sides) == 2 and run == line.text else set()

    def _sizes_in_words(self, text: str) -> Iterator[tuple[str, str]]:
        for pattern, is_reversed in _SIZES_IN_WORDS:
            for found in re.findall(pattern, text):
                names, size = reversed(found) if is_reversed else found
                yield from (
                    (f"len({owner})", size) for owner in map(self._names.exact, re.findall(r"\w+", names)) if owner
                )
        grids = [name for name, domain in self._translator.types.items() if len(domains.nesting(domain)) > 2]
        for height, width, name in _GRID.findall(text):
            grid = self._names.exact(name) or (grids[0] if len(grids) == 1 else None)
            if grid in grids and grid not in self._names.widths:
                yield from ((f"len({grid})", height), (f"len({grid}{ANY_ROW})", width))
        if nodes := _NODES.fullmatch(text):
            with suppress(NotUnderstood):
                yield f"len({things(nodes[1], self._names)[0].text})", nodes[2]

    def _equate(self, line: Line, length: str, size: str) -> None:
        if not size.isidentifier() or self._names.knows(size):
            self._imply(line, f"{length} == {size}")
        elif ANY_ROW not in length or self._imply(line, f"is_rectangular({length[4:].partition('[')[0]})"):
            self._names.sizes[size] = length

    def _linear(self, line: Line) -> None:
        """`edges.length == n - 1` and `s.length == 2 * n`, where nothing else says what n is."""
        found = _LINEAR.fullmatch(line.text)
        if not found or self._names.knows(name := found[2] or found[6]) or not (owner := self._list(found[1][4:-1])):
            return
        sign, by = found[3] or "*", found[4] or found[5]
        if sign != "*" or self._imply(line, f"len({owner}) % {by} == 0"):
            self._names.sizes[name] = f"(len({owner}) {dict(zip('-+*', ('+', '-', '//'), strict=True))[sign]} {by})"
            self.spent.add(line.quote)

    def _list(self, name: str) -> str | None:
        with suppress(NotUnderstood):
            owner = self._names.resolve(f"len({name})")[0][4:-1]
            return owner if isinstance(self._translator.types.get(owner), Sequences) else None
        return None

    def _imply(self, line: Line, claim: str) -> bool:
        with suppress(NotUnderstood):
            found = self._translator.expressions([claim])
            if all(map(self._allows, found)):
                self.implied.setdefault(line.quote, []).extend(found)
                return True
        return False
