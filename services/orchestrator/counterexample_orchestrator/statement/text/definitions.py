"""Where a statement brings in a name: `n == grid.length`, "an m x n grid", `edges[i] = [u, v]`."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Sequences
from counterexample_orchestrator.statement.text import subjects
from counterexample_orchestrator.statement.text.context import Context
from counterexample_orchestrator.statement.text.formulas import NotUnderstood
from counterexample_orchestrator.statement.text.sentences import Sentence
from counterexample_orchestrator.statement.text.symbols import ANY_ROW

_FIELDS = r" ?(?:==?|is) ?[\[(]((?:[A-Za-z]\w*, ?)+[A-Za-z]\w*)[\])]"
_ROW = re.compile(rf"\b(\w+)\[([a-z])\]{_FIELDS}")
_ONE_ROW = re.compile(rf"\b(\w+){_FIELDS}")
_FIELD = re.compile(r"(\w+) ==? (\w+)\[([a-z])\]\[(\d)\]")
_WIDTH = re.compile(r"len\((\w+)\[\w\]\)(?= ?==(?:[^<>]*==)? ?([2-8])$)")
_LENGTH = re.compile(r"len\((\w+)((?:\[\w\])*)\)")
_MULTIPLE = r"(?:(?P<name>[A-Za-z]\w*) ?(?P<sign>[-+*]) ?(?P<by>\d)|(?P<times>\d) ?\*? ?(?P<of>[A-Za-z]\w*))"
_LINEAR = (
    re.compile(rf"len\((?P<list>\w+)\) ?==? ?{_MULTIPLE}"),
    re.compile(rf"{_MULTIPLE} ?==? ?len\((?P<list>\w+)\)"),
)
_SIZE = r"([A-Za-z]\b(?: ?[-+] ?1\b)?+)(?! ?[-+*/x] )"
_KIND = r"(?:array|list|string|sequence|permutation)s?"
_NAMES = r"(\w+(?:(?:, |,? and )\w+){0,3})"
# Each gives the lists first and the size second, or else the other way round.
_SIZES_IN_WORDS = (
    (rf"\b{_KIND},? {_NAMES},? (?:(?:both|each) )?(?:of|with) (?:the same |equal )?(?:length|size) {_SIZE}", False),
    (rf"\b{_KIND} (\w+) (?:consisting of|of|with|containing) {_SIZE} (?:[\w-]+ ){{0,2}}\w+s\b", False),
    (rf"\b{_KIND} of {_SIZE} (?:[\w-]+ ){{0,2}}?\w+s,? (\w+)", True),
    (rf"\blength[- ]{_SIZE} (?:[\w-]+ )?{_KIND} (\w+)", True),
    (r"\b([A-Za-z]) is (?:len\(|the (?:length|size) of (?:the )?(?:array |list |string )?)(\w+)", True),
)
_RESPECTIVELY = re.compile(r"\b(\w+) and (\w+),? (?:of|with) (?:length|size)s? ([a-z]) and ([a-z])\b")
_GRID = re.compile(r"\b([A-Za-z]) ?[x*] ?([A-Za-z]) (?:[\w-]+ ){0,3}?(?:grid|matrix|board|array|maze|image)\b,? ?(\w*)")
_NODES = re.compile(r"(?i:the )?(?:total )?number of nodes (?:in|of) (.+) is (?:in the |equal to )?([A-Za-z]\w*)")


class Definitions:
    """Teaches the symbols the statement's names."""

    def __init__(self, context: Context) -> None:
        self._context, self._symbols = context, context.symbols
        # What defining a name says of the input, by the sentence that says it.
        self.implied: dict[Sentence, list[str]] = {}
        # The sentences that say nothing else.
        self.spent: set[Sentence] = set()

    def learn(self, sentences: Sequence[Sentence]) -> None:
        listed = [sentence for sentence in sentences if sentence.part == "constraints"]
        prose = [sentence for sentence in sentences if sentence.part in ("story", "input")]
        formulas = [*listed, *(sentence for sentence in prose if re.fullmatch(r"\S+ ?==? ?\S+", sentence.text))]
        for name in {name for sentence in listed for name in re.findall(r"\b[A-Za-z][^\W_]*|\w+", sentence.text)}:
            self._symbols.named |= {name, self._symbols.exact(name) or ""}
        self._symbols.has_unclear_indices = self._symbols.first_indices is None and self._context.says(r"\b1-indexed")
        for sentence in (*listed, *prose):
            self._rows(sentence)
        for sentence in formulas:
            self._field(sentence)
            self._lengths(sentence)
        for sentence in (*listed, *prose):
            for length, size in self._sizes_in_words(sentence.text.rstrip(".")):
                self._equate(sentence, length, size)
        for sentence in formulas:
            self._linear(sentence)
        self._count_of_the_only_list(prose)
        for sentence in prose:
            self._nouns(sentence)

    def _nouns(self, sentence: Sentence) -> None:
        symbols, words = self._symbols, re.findall(r"[A-Za-z]+", sentence.text)
        names = re.findall(r"\b([A-Za-z]+)(?:\[(?:i|each)\]|_i\b)", sentence.text)
        lists = {name for name in names if isinstance(symbols.types.get(name), Sequences)}
        fields = (name for name in (words if sentence.part == "input" else names) if name != "a")
        lists |= {owner for name in fields for owner in symbols.fields.get(name, ())}
        symbols.nouns |= {(word.lower(), *lists) for word in words} if len(lists) == 1 else set()

    def _count_of_the_only_list(self, sentences: Sequence[Sentence]) -> None:
        """In "there are n children" with one list of numbers, n is its length."""
        types = self._symbols.types
        lists = [name for name, domain in types.items() if isinstance(domain, Sequences)]
        is_counted = any(re.search(r"\b(?:are|have|has|of) n [a-z]{3}", sentence.text) for sentence in sentences)
        is_flat = len(lists) == 1 and len(domains.nesting(types[lists[0]])) == 2
        if (
            is_counted
            and is_flat
            and len(types) <= 2
            and not self._symbols.knows("n")
            and self._symbols.named >= {*types}
        ):
            self._symbols.sizes["n"] = f"len({lists[0]})"

    def _rows(self, sentence: Sentence) -> None:
        is_all = sentence.part == "constraints" and _ROW.fullmatch(sentence.text.rstrip("."))
        for name, index, listed in _ROW.findall(sentence.text):
            fields, owner = re.split(", ?", listed), self._list(name)
            if owner and self._imply(sentence, f"len({owner}[i]) == {len(fields)}"):
                self._symbols.add_fields(owner, fields, index)
                self.spent |= {sentence} if is_all else set()
        for name, listed in _ONE_ROW.findall(sentence.text):
            fields, owner = re.split(", ?", listed), self._symbols.exact(name)
            if (
                owner
                and not any(map(self._symbols.knows, fields))
                and self._imply(sentence, f"len({owner}) == {len(fields)}")
            ):
                self._symbols.parts |= {self._symbols.key(field): f"{owner}[{at}]" for at, field in enumerate(fields)}
                self.spent |= {sentence} if _ONE_ROW.fullmatch(sentence.text.rstrip(".")) else set()

    def _field(self, sentence: Sentence) -> None:
        field = _FIELD.fullmatch(sentence.text)
        if field and (owner := self._list(field[2])) and not self._symbols.knows(field[1]):
            self._symbols.add_field(field[1], owner, int(field[4]), field[3])

    def _lengths(self, sentence: Sentence) -> None:
        text = sentence.text.rstrip(".")
        for name, width in _WIDTH.findall(text):
            if owner := self._list(name):
                self._symbols.widths.setdefault(owner, int(width))
        for run in re.split(r"<=|>=|!=|<|>|, | and ", text):
            sides = [side.strip() for side in re.split(r"={1,3}", run)]
            unknown = [side for side in sides if side.isidentifier() and not self._symbols.knows(side)]
            lengths = sorted(filter(None, map(_LENGTH.fullmatch, sides)), key=lambda length: len(length[2]))
            if unknown and lengths and (owner := self._list(lengths[0][1])):
                depth = lengths[0][2].count("[")
                if depth == 0 or (depth == 1 and self._hold(sentence, [f"is_rectangular({owner})"])):
                    self._symbols.sizes |= dict.fromkeys(unknown, f"len({owner}{f'[{ANY_ROW}]' * depth})")
                    self.spent |= {sentence} if len(sides) == 2 and run == text else set()
        for name in re.findall(r"len\((\w+)\[0\]\)", text):  # The first row stands for all.
            if (owner := self._list(name)) and sentence.part == "constraints":
                self._hold(sentence, [f"is_rectangular({owner})"])

    def _sizes_in_words(self, text: str) -> Iterator[tuple[str, str]]:
        exact = self._symbols.exact
        for first, second, *sizes in _RESPECTIVELY.findall(text):
            yield from (
                (f"len({owner})", size) for owner, size in zip(map(exact, (first, second)), sizes, strict=True) if owner
            )
            return
        for pattern, is_reversed in _SIZES_IN_WORDS:
            for found in re.findall(pattern, text):
                names, size = reversed(found) if is_reversed else found
                yield from ((f"len({owner})", size) for owner in map(exact, re.findall(r"\w+", names)) if owner)
        grids = [name for name, domain in self._symbols.types.items() if len(domains.nesting(domain)) > 2]
        for height, width, name in _GRID.findall(text):
            grid = exact(name) or (grids[0] if len(grids) == 1 else None)
            if grid in grids and grid not in self._symbols.widths:
                yield from ((f"len({grid})", height), (f"len({grid}[i])", width))
        if nodes := _NODES.fullmatch(text):
            with suppress(NotUnderstood):
                yield f"len({ast.unparse(subjects.read(nodes[1], self._symbols)[0])})", nodes[2]

    def _equate(self, sentence: Sentence, length: str, size: str) -> None:
        owner = length[4:-1].partition("[")[0]
        if not isinstance(self._symbols.types.get(owner), Sequences):
            return
        if not size.isidentifier() or self._symbols.knows(size):
            if self._symbols.first_indices is None:  # A program's format already says so.
                self._imply(sentence, f"{length} == {size}")
        elif "[" not in length or self._hold(sentence, [f"is_rectangular({owner})"]):
            self._symbols.sizes[size] = length.replace("[i]", f"[{ANY_ROW}]")

    def _linear(self, sentence: Sentence) -> None:
        """Reads `edges.length == n - 1` and `s.length == 2 * n`, where nothing else says what n is."""
        found = next(filter(None, (pattern.fullmatch(sentence.text) for pattern in _LINEAR)), None)
        if (
            not found
            or self._symbols.knows(name := found["name"] or found["of"])
            or not (owner := self._list(found["list"]))
        ):
            return
        sign, by = found["sign"] or "*", found["by"] or found["times"]
        if sign != "*" or self._imply(sentence, f"len({owner}) % {by} == 0"):
            self._symbols.sizes[name] = f"(len({owner}) {dict(zip('-+*', ('+', '-', '//'), strict=True))[sign]} {by})"
            self.spent.add(sentence)

    def _list(self, name: str) -> str | None:
        owner = self._symbols.exact(name) or self._symbols.guess(name, True)
        return owner if isinstance(self._symbols.types.get(owner or ""), Sequences) else None

    def _imply(self, sentence: Sentence, formula: str) -> bool:
        with suppress(NotUnderstood):
            return self._hold(sentence, self._context.formula(formula))
        return False

    def _hold(self, sentence: Sentence, found: list[str]) -> bool:
        if is_allowed := self._context.allows(found):
            self.implied.setdefault(sentence, []).extend(found)
        return is_allowed
