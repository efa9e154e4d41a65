"""What the names in a statement stand for: parameters, sizes such as n, and the fields of a row."""

import re
from collections.abc import Iterator

from counterexample_orchestrator.problem import domains, expressions
from counterexample_orchestrator.problem.domains import Domain, Sequences
from counterexample_orchestrator.problem.signatures.choice import spelling

# The index in a size that all rows share, as in `len(grid[_any])`. Every other index is `_` and its name.
ANY_ROW = "[_any]"
QUOTED = r"""(?<!\w)(?:'[^']{0,40}'|"[^"]{0,40}")"""

_TOKEN = re.compile(rf"{QUOTED}|(?<![\w.])([A-Za-z_]\w*+)(\[[ijk]\])?")
_INDEX = re.compile(r"\[([A-Za-z]\w*)(?: ?[-+] ?\d)?\]")
_INDEX_NAMES = frozenset("ijklrc")
_WORDS = frozenset(("and", "or", "not", "in", "True", "False", *expressions.CONSTANTS))
_NODE = re.compile(r"(?:tree|list)?node", re.I)


class NotUnderstood(Exception):
    pass


class Vocabulary:
    def __init__(self, types: dict[str, Domain], *, exact_names: bool = False) -> None:
        self.types = types
        self.sizes: dict[str, str] = {}
        # For each field, the lists whose rows have it, and where.
        self.fields: dict[str, dict[str, int]] = {}
        self.widths: dict[str, int] = {}
        # Parameters that the statement calls by their own names, so that no other name is taken for them.
        self.named: set[str] = set()
        self._exact_names = exact_names

    def exact(self, name: str) -> str | None:
        alike = [each for each in self.types if spelling(each) == spelling(name)]
        return name if name in self.types else alike[0] if len(alike) == 1 else None

    def knows(self, name: str) -> bool:
        return bool(self.exact(name) or name in self.sizes or spelling(name) in self.fields)

    def add_fields(self, owner: str, names: list[str], index: str) -> None:
        self.widths[owner] = len(names)
        for position, name in enumerate(names):
            self.add_field(name, owner, position, index)

    def add_field(self, name: str, owner: str, position: int, index: str) -> None:
        for key in (spelling(name), spelling(name).removesuffix(index)):
            self.fields.setdefault(key, {}).setdefault(owner, position)

    def resolve(self, text: str) -> list[str]:
        """`text` in terms of the parameters: once for each of those that it may be about. Raises NotUnderstood."""
        indices = {
            name for name in _INDEX.findall(text) if name in _INDEX_NAMES or not (self.knows(name) or name == "n")
        }
        tokens = [token for token in _TOKEN.finditer(text) if token[1]]
        meanings = [self._meanings(token, indices) for token in tokens]
        shared = [each for each in meanings if "" not in each]
        owners = [owner for owner in shared[0] if all(owner in each for each in shared)] if shared else []
        readings = []
        for owner in owners or [""]:
            reading = text
            for token, meaning in zip(reversed(tokens), reversed(meanings), strict=True):
                chosen = meaning.get(owner) or next(iter(meaning.values()))
                reading = reading[: token.start()] + chosen + reading[token.end() :]
            readings.append(reading)
        return readings

    def _meanings(self, token: re.Match[str], indices: set[str]) -> dict[str, str]:
        """By the parameter that each belongs to, or under "" where there is no choice."""
        name, before, after = token[1], token.string[: token.start()], token.string[token.end() :]
        subscript = f"[_{token[2][1]}]" if token[2] else ""
        if name in _WORDS or name.startswith("_") or (after.startswith("(") and not subscript):
            return {"": token[0]}
        if name in indices and (before.endswith("[") or not self.knows(name)):
            return {"": f"_{name}"}
        is_listed = name in self.types and (not subscript or isinstance(self.types[name], Sequences))
        if is_listed or name in self.sizes or (self.exact(name) and spelling(name) not in self.fields):
            return {"": (self.sizes.get(name) or self.exact(name) or "") + subscript}
        if _NODE.fullmatch(name) and subscript and (nodes := dict(self._nodes())):
            return nodes
        if name in ("i", "j") and re.search(rf"\w_{name}\b", token.string):
            return {"": f"(_{name} + 1)"}  # a_i is counted from 1
        if found := self._field(name, subscript):
            return found
        if len(name) > 2 and (size := self.sizes.get(f"{name}s")):  # `row` for `rows`
            return {"": size}
        if member := self._member(name):
            return {"": member + subscript}
        is_sequence = bool(subscript or after.startswith("[") or before.endswith(("len(", "sum(")))
        guess = self._guess(name, is_sequence) or (before.endswith("abs(") and self._guess(name, True))
        if not guess:
            raise NotUnderstood
        return {"": guess + subscript}

    def _nodes(self) -> Iterator[tuple[str, str]]:
        for name, domain in self.types.items():
            if domains.has_nodes(domain):
                yield name, name + "".join(f"[_n{depth}]" for depth in range(len(domains.nesting(domain)) - 1))

    def _field(self, name: str, subscript: str) -> dict[str, str]:
        key = spelling(name)
        stem = key[:-1] if key[-1:] in "ijk" and key[:-1] in self.fields else key
        places = self.fields.get(key) or self.fields.get(stem, {})
        row, rest = (f"[_{key[-1]}]", subscript) if stem != key else (subscript or "[_i]", "")
        return {owner: f"{owner}{row}[{position}]{rest}" for owner, position in places.items()}

    def _member(self, name: str) -> str | None:
        """`a_i` and `ai` are members of `a`, and `a_1` is its first."""
        for pattern in (r"(\w+?)_?(ij)", r"(\w+?)_?([ij])", r"(\w+?)_([k1])"):
            found = re.fullmatch(pattern, name)
            owner = found and (self.exact(found[1]) or ("_" in name and self._guess(found[1], True)))
            if found and owner and isinstance(self.types[owner], Sequences):
                return owner + "".join("[0]" if index == "1" else f"[_{index}]" for index in found[2])
        return None

    def _guess(self, name: str, is_sequence: bool) -> str | None:
        """The statement need not call a parameter what the code calls it."""
        if self._exact_names or re.fullmatch(r"(?i)ans\w*|res(ult)?|output", name):
            return None
        free = [each for each in self.types if each not in self.named]
        alike = [each for each in free if len(name) > 2 and spelling(each).startswith(spelling(name))]
        of_its_kind = [each for each in self.types if isinstance(self.types[each], Sequences) == is_sequence]
        fitting = alike or (of_its_kind if is_sequence or len(self.types) == 1 else [])
        is_only_list = is_sequence and len(self.types) == 1 and len(name) > 2
        return fitting[0] if len(fitting) == 1 and (fitting[0] in free or is_only_list) else None
