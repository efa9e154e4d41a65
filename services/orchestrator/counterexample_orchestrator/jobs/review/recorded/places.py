"""Where a value stands in a call: as which argument of which function, and where inside that."""

from collections.abc import Iterator, Mapping

from counterexample_orchestrator.jobs.review.arguments.builders import Term
from counterexample_orchestrator.jobs.review.recorded.terms import CALLS, callee_of
from counterexample_orchestrator.spec.values import Value

Place = tuple[object, ...]


def parts_of(term: Term, place: Place) -> Iterator[tuple[Term, Place]]:
    for at, part in enumerate(term.parts):
        if term.kind in CALLS:
            yield part, (callee_of(term), term.labels[at] or at)
        elif term.kind == "pair":
            key = term.parts[0].value
            yield part, ("field", key) if at and is_name(key) else (*place[:4], "value" if at else "key")
        else:
            yield part, (*place[:4], "entry" if term.kind == "dict" else "member")


def is_name(key: Value) -> bool:
    return type(key) is str and len(key) > 2 and key.isidentifier()


def is_for_options(place: Place, options_at: Mapping[str, int]) -> bool:
    """`options_at` has, by function, the position of its parameter for options."""
    return bool(place) and options_at.get(str(place[0])) == place[-1]
