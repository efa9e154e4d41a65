"""Sentences that say when a method may be called or a query given, such as "pop is never called on an empty stack".

The object is taken for one collection. What each operation does to it is read from the statement, and if that is not
plain for every one of them, the sentence stays unread. Where in doubt, fewer sequences are allowed.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.statement.text import phrases, query_kinds
from counterexample_orchestrator.statement.text.context import Context
from counterexample_orchestrator.statement.text.formulas import NotUnderstood
from counterexample_orchestrator.statement.text.sentences import Sentence

_METHOD = re.compile(r"(?:[\w<>\[\], ]+ )?(?P<name>\w+)\((?P<parameters>[^()]*)\):? (?P<does>.+)")
_QUERY = re.compile(r"(?P<name>\d)(?P<parameters>(?: [A-Za-z]\w?)*) ?: (?P<does>.+)")
_COUNTS = {"one": 1, "two": 2, "three": 3, "1": 1, "2": 2, "3": 3}

_Role = Literal["adds", "removes", "leaves"]


class _Operation(NamedTuple):
    """A method of a class, or a program's kind of query."""

    name: str | int
    parameters: Sequence[str]
    # The first says what it does.
    sentences: list[Sentence]
    does: str

    @property
    def description(self) -> str:
        return " ".join([self.does, *(sentence.text for sentence in self.sentences[1:])])

    @property
    def role(self) -> _Role:
        """Raises NotUnderstood unless it plainly adds one item, removes one, or leaves them all where they are."""
        adds, removes = phrases.word("adding").search(self.does), phrases.word("removing").search(self.description)
        if phrases.word("doing_more").search(self.does):
            raise NotUnderstood
        if removes and not (adds or phrases.word("several").search(self.does)):
            return "removes"
        # An item that is added only if it is new is held afterwards either way.
        if adds and not removes and not phrases.word("sometimes").search(self.unless_new):
            return "adds"
        says_no_more = all(phrases.word("about_the_result").search(later.text) for later in self.sentences[1:])
        if not (adds or removes) and phrases.word("looking").match(self.does) and says_no_more:
            return "leaves"
        raise NotUnderstood

    @property
    def unless_new(self) -> str:
        return phrases.word("if_new").sub("", self.description)


class Preconditions:
    def __init__(self, found: Sequence[Sentence], context: Context, kinds: Collection[int | str]) -> None:
        self._sentences, self._context, self._kinds = found, context, kinds
        self._calls = "calls" if context.methods else "queries"

    def read(self, text: str, sentence: Sentence) -> list[str]:
        """Raises NotUnderstood."""
        if not self._operations or self._context.says(phrases.word("evicting").pattern):
            raise NotUnderstood
        opening = phrases.word("opening").match(text)
        text = text[opening.end() if opening else 0 :].strip().rstrip(".")
        for subjects, condition in self._readings(text, sentence):
            for phrase in phrases.rows("preconditions") if subjects else ():
                if found := phrase.pattern.fullmatch(condition):
                    slots = {name: word for name, word in found.groupdict().items() if word}
                    if concerned := self._concerned(subjects, slots):
                        return [self._expression(phrase.meaning, concerned, slots)]
        raise NotUnderstood

    @cached_property
    def _operations(self) -> list[_Operation]:
        """It is empty unless the statement describes every one."""
        known = {str(name): name for name in self._context.methods or self._kinds}
        described: dict[str, _Operation] = {}
        current = None
        for sentence in (sentence for sentence in self._sentences if known and sentence.part == "story"):
            found = (_METHOD if self._context.methods else _QUERY).fullmatch(sentence.text)
            if found and found["name"] in known and found["name"] not in described:
                name = found["name"]
                parameters = self._context.methods.get(name, found["parameters"].split())
                current = described[name] = _Operation(known[name], parameters, [sentence], found["does"])
            elif current and not found and sentence.lead and sentence.lead == current.sentences[0].lead:
                current.sentences.append(sentence)
            else:
                current = None
        is_whole = described.keys() == known.keys() and self._calls in self._context.types
        return list(described.values()) if is_whole else []

    def _readings(self, text: str, sentence: Sentence) -> Iterator[tuple[list[_Operation], str]]:
        """Yields the operations that the sentence may be about, each time with the words that give its condition."""
        kinds, rest = query_kinds.split(text, self._kinds)
        if kinds:
            yield self._named(" ".join(map(str, kinds))), phrases.word("at_that_time").sub("", rest)
        for phrase in phrases.rows("occasions"):
            if found := phrase.pattern.fullmatch(text):
                yield self._named(found["methods"]), found.expand(phrase.meaning)
        own = [operation for operation in self._operations if sentence in operation.sentences]
        # A sentence that is listed by itself can be placed only by the parameter that it names.
        takers = [one for one in self._operations if one.parameters and one.parameters[0] in re.findall(r"\w+", text)]
        yield own or (takers if len(takers) == 1 else []), phrases.word("at_that_time").sub("", text)

    def _named(self, text: str) -> list[_Operation]:
        words = set(re.findall(r"\w+", phrases.word("about_operations").sub("", query_kinds.with_digits(text))))
        named = [operation for operation in self._operations if str(operation.name) in words]
        return named if len(named) == len(words) else []

    def _concerned(self, subjects: list[_Operation], slots: dict[str, str]) -> list[_Operation]:
        """Returns them only if the condition is about their first argument, or else about the whole collection."""
        parameters = {name.lower() for operation in subjects for name in operation.parameters}
        if not parameters.isdisjoint(slots.get("whole", "").lower().split()):
            return []
        # "At least one even number" is not "at least one number", unless that is the statement's name for an item.
        items = slots.get("items", "").lower().removesuffix("s")
        is_said = any(items in operation.does.lower() for operation in self._operations if operation.role != "leaves")
        if " " in items and not is_said:
            return []
        # "An open ticket" is one that `open` has added, but "an urgent ticket" is not just any.
        state = slots.get("state", "held").lower()
        adders = (str(operation.name).lower() for operation in self._operations if operation.role == "adds")
        if not (phrases.word("is_held").fullmatch(state) or state.removesuffix("ed") in adders):
            return []
        key = slots.get("key", "").lower()
        is_first = all(one.parameters and one.parameters[0].lower() in (key, f"{key}id") for one in subjects)
        return subjects if is_first or not key else []

    def _expression(self, meaning: str, concerned: list[_Operation], slots: dict[str, str]) -> str:
        adders, removers = ([one for one in self._operations if one.role == role] for role in ("adds", "removes"))
        # Two ways of adding may fill two collections, and an argument may choose among several.
        are_two_ends = all(phrases.word("at_an_end").search(adder.does) for adder in adders)
        if not adders or (len(adders) > 1 and not are_two_ends):
            raise NotUnderstood
        if meaning == "count" and any(operation.parameters for operation in concerned):
            raise NotUnderstood
        is_keyed = any(remover.parameters for remover in removers)
        is_a_set = not self._holds_copies(adders, removers if is_keyed else [])
        if meaning in ("present", "absent") or is_keyed or is_a_set:
            keys = {operation.parameters[0] if operation.parameters else None for operation in (*adders, *removers)}
            if len(keys) > 1 or None in keys:
                raise NotUnderstood
        start = f"{self._calls}, {_names(adders)}, {_names(removers)}"
        if meaning == "present" and is_keyed and not is_a_set:
            return f"uses_added_keys({start}, {_names(concerned)})"
        if meaning == "present":
            return f"has_keys({start}, {_names(concerned)}, [])"
        if meaning == "absent":
            if not self._starts_empty():
                raise NotUnderstood
            return f"has_keys({start}, [], {_names(concerned)})"
        least = _COUNTS[slots.get("count", "one").lower()] if meaning == "count" else int(meaning == "index")
        return f"holds_enough({start}, {_names(concerned)}, {least}, {meaning != 'count'}, {is_a_set})"

    def _holds_copies(self, adders: list[_Operation], keyed_removers: list[_Operation]) -> bool:
        """Whether an item that is added twice is plainly held twice. If not, it is safer to count it once."""
        if keyed_removers and all(phrases.word("counting_down").search(one.does) for one in keyed_removers):
            return True
        if self._context.says(phrases.word("held_once").pattern):
            return False
        if any(adder.unless_new != adder.description for adder in adders):
            return False
        if keyed_removers:
            return all(phrases.word("one_copy").search(remover.does) for remover in keyed_removers)
        return all(phrases.word("in_a_sequence").search(adder.does) for adder in adders)

    def _starts_empty(self) -> bool:
        of_calls = {self._calls, *(name for operation in self._operations for name in operation.parameters)}
        others = [domain for name, domain in self._context.types.items() if name not in of_calls]
        is_said = self._context.says(phrases.word("empty_at_first").pattern)
        return not others or (is_said and all(map(domains.is_numeric, others)))


def _names(operations: Sequence[_Operation]) -> list[str | int]:
    return [operation.name for operation in operations]
