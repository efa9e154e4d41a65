"""The lines that a change touched, and which of them the inputs have run."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from counterexample_orchestrator.jobs.review.calling import Texts
from counterexample_orchestrator.jobs.review.changes.changed_functions import ChangedFunction
from counterexample_orchestrator.jobs.review.changes.outlines import Definition, Statement, Version, words_in
from counterexample_orchestrator.jobs.review.comparing.confirm import LIMIT
from counterexample_orchestrator.jobs.review.comparing.function_pair import Callee, FunctionPair, Marks, take_marks
from counterexample_orchestrator.jobs.review.jails import CallLimits

_MOST_NAMED = 100


class Span(NamedTuple):
    """A span has run if any of its lines has."""

    path: str
    first: int
    last: int
    # It is in the old version. Only running it there shows what taking it out has changed.
    is_removed: bool = False
    is_whole_function: bool = False


def changed_spans(subject: ChangedFunction, before: Version, after: Version, *, with_removed: bool) -> set[Span]:
    """Returns the changed statements, with the whole function as one more, for a change to its heading alone."""
    new, old = subject.new, subject.old
    if old and new.is_removed:
        return set(_spans(old, before.statements(old) if with_removed else (), True))
    statements = after.statements(new)
    spans = {Span(new.path, new.line, new.last, is_whole_function=True)}
    if subject.cause:
        name = subject.cause.own_name
        return spans | {*_spans(new, (statement for statement in statements if name in words_in(statement.code)))}
    if not old:
        return spans | {*_spans(new, statements)}
    earlier = before.statements(old)
    old_codes, new_codes = (
        [(statement.code, statement.depth) for statement in checkout] for checkout in (earlier, statements)
    )
    kept = {statement.code for statement in statements}
    for kind, old_start, old_end, start, end in SequenceMatcher(None, old_codes, new_codes).get_opcodes():
        if kind != "equal":
            removed = (statement for statement in earlier[old_start:old_end] if statement.code not in kept)
            spans |= {*_spans(new, statements[start:end]), *_spans(old, removed if with_removed else (), True)}
    return spans


def _spans(function: Definition, statements: Iterable[Statement], is_removed: bool = False) -> Iterator[Span]:
    return (Span(function.path, statement.first, statement.last, is_removed) for statement in statements)


def named(spans: Iterable[Span]) -> list[str]:
    """A removed line is named only where all the new ones ran, since it is often the old form of one."""
    listed = sorted(spans)
    shown = [span for span in listed if not span.is_removed] or listed
    names = (f"{span.path}:{span.first}{' of the old version' * span.is_removed}" for span in shown)
    return list(dict.fromkeys(names))[:_MOST_NAMED]


def lines_of(spans: Iterable[Span]) -> list[tuple[str, int, int]]:
    return [(span.path, span.first, span.last) for span in spans]


def marked(spans: Sequence[Span], marks: Marks, mark: str = "ran") -> list[Span]:
    return [spans[at] for at in marks.get(mark, ()) if type(at) is int and 0 <= at < len(spans)]


class Coverage:
    """The changed lines that one search is to run."""

    def __init__(self, own: Iterable[Span], due: Iterable[Span]) -> None:
        """`own` are those of the function under review. `due` are those of any function that have yet to run."""
        self.own = set(own)
        self.unrun = set(due)
        self.ran = set[Span]()

    def add(self, spans: Iterable[Span]) -> None:
        self.ran.update(spans)
        self.unrun -= self.ran

    def measure(self, pair: FunctionPair, inputs: Sequence[Texts]) -> None:
        """Makes judged calls again to see which lines they run, so that the search is not slowed by tracing."""
        self._measure(pair, pair.function, inputs, is_removed=False)
        if pair.is_against_old_version:
            self._measure(pair, pair.oracle, inputs, is_removed=True)

    def _measure(self, pair: FunctionPair, callee: Callee, inputs: Sequence[Texts], *, is_removed: bool) -> None:
        while inputs and (wanted := [span for span in self.unrun if span.is_removed == is_removed]):
            results = pair.submit(callee, inputs, CallLimits(LIMIT, spans=lines_of(wanted)))()
            self.add(span for result in results for span in marked(wanted, take_marks(result)))
            inputs = inputs[max(1, len(results)) :]
