"""Answers that are a part or a rearrangement of the input, or must have the best length."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

from counterexample_orchestrator.oracles.ready_checkers.task import Answers, Rule, Task
from counterexample_orchestrator.spec.structures.membership import is_subsequence
from counterexample_orchestrator.spec.values import Value

_OF_BEST_LENGTH = (
    r"(?:(?:longest|shortest) (?P<kinds>(?:[\w-]+ ){0,3}?)(?P<noun>(?:sub|super)(?:sequence|string|array|set)|string)"
    r"|largest (?:\w+ )?subset(?! sum)"
    r"|(?:\w+ ){1,2}(?:that has|with|of) (?:the )?(?:longest|shortest|m..imum) (?:possible )?length)"
    r"(?P<is_all>(?: (?:of|in) (?:the |both |two |given |strings? |arrays? |sequences? )*\w*(?: and \w+)?)?\.?$)?"
)
_COMMON_TO_BOTH = (
    r"longest (?:string|sequence|array) (?:that|which) is a (?P<noun>sub(?:sequence|string|array)) of both\b"
    r"(?P<is_all> (?:\w+ and \w+|\w+)\.?$)?"
)
_KINDS: dict[str, tuple[str, Callable[[Sequence[Value]], bool]]] = {
    "palindromic": ("it is not a palindrome", lambda body: body == body[::-1]),
    "increasing": ("it does not increase", lambda body: all(one <= other for one, other in pairwise(body))),
    "strictly": ("it repeats a value", lambda body: len(set(body)) == len(body)),
}
_FEWEST_TELLING_MEMBERS = 3

_Contains = Callable[[Sequence[Value], Sequence[Value]], bool]


def rules(task: Task) -> Iterator[Rule]:
    inputs = task.names(lambda levels: len(levels) == 2)
    of_both = task.asks_for(_COMMON_TO_BOTH)
    if asked := of_both or task.asks_for(_OF_BEST_LENGTH):
        yield Rule("it does not have the best length", lambda answers: len(answers.body) == len(answers.known_body))
        kinds, noun = ["common"] if of_both else (asked["kinds"] or "").lower().split(), (asked["noun"] or "").lower()
        yield from (Rule(_KINDS[kind][0], partial(_is_of_kind, _KINDS[kind][1])) for kind in kinds if kind in _KINDS)
        if noun in _RELATIONS and (len(inputs) == 1 or (inputs and "common" in kinds)):
            # "Increasing" may or may not allow equal neighbours, so only a strict answer is sure to be right.
            is_plain = set(kinds) <= {"common", *_KINDS} and kinds != ["increasing"] and bool(kinds)
            complaint = f"it is not a {noun} of {' and '.join(inputs)}"
            is_whole = (
                is_plain
                and asked["is_all"] is not None
                and task.asks_only(r"strictly increasing|not necessarily \w+|without changing")
            )
            yield Rule(complaint, partial(_is_related, _RELATIONS[noun], inputs), is_whole)
    is_asked = task.asks_for(r"(?:\w+ )?(?:permutation|rearrangement|arrangement|ordering|order)\b")
    if is_asked or task.says(r"\b(?:rearrange|reorder)\b|\beach .{0,40}exactly once"):
        samples = [task.answers(args, answer, answer) for args, answer in task.samples]
        bodies = [sample.body for sample in samples if isinstance(sample.body, str | list)]
        if max(map(len, bodies), default=0) >= _FEWEST_TELLING_MEMBERS + (not is_asked):
            yield from (Rule(f"it is not a rearrangement of {name}", partial(_rearranges, name)) for name in inputs)
            yield Rule("it is not a permutation of the right length", _is_a_permutation)


def _is_run(part: Sequence[Value], whole: Sequence[Value]) -> bool:
    def spelled(members: Sequence[Value]) -> str:
        return "".join(f"\0{member!r}\0" for member in members)

    return spelled(part) in spelled(whole)


_RELATIONS: dict[str, _Contains] = {
    "subsequence": is_subsequence,
    "substring": _is_run,
    "subarray": _is_run,
    "supersequence": lambda whole, part: is_subsequence(part, whole),
}


def _is_related(relation: _Contains, inputs: list[str], answers: Answers) -> bool:
    return all(relation(answers.body, answers.inputs[name]) for name in inputs)


def _is_of_kind(is_of_it: Callable[[Sequence[Value]], bool], answers: Answers) -> bool:
    return is_of_it(answers.body)


def _rearranges(name: str, answers: Answers) -> bool:
    return Counter(answers.body) == Counter(answers.inputs[name])


def _is_a_permutation(answers: Answers) -> bool:
    """The input must fix the length, or a list of moves that happens to be one would be taken for it."""
    members, sizes = sorted(answers.body), [_size(value) for value in answers.inputs.values()]
    first = min(answers.known_body)
    is_fixed = any(len(members) in (size, 2 * size, size * size) for size in sizes)
    return is_fixed and first in (0, 1) and members == list(range(first, first + len(answers.known_body)))


def _size(value: Value) -> int:
    return value if type(value) is int else len(value) if isinstance(value, str | list) else 0
