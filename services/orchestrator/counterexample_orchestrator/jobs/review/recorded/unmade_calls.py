"""Calls of a method that no test makes, on the objects that the tests do make."""

from collections.abc import Iterator, Mapping, Sequence

from counterexample_orchestrator.jobs.review.arguments.builders import Kind, Term
from counterexample_orchestrator.jobs.review.calling import RECEIVER
from counterexample_orchestrator.jobs.review.changes.outlines import Definition, Imports
from counterexample_orchestrator.jobs.review.recorded import terms
from counterexample_orchestrator.jobs.review.recorded.terms import OBJECT

# These are the names that the calls below need.
IMPORTS: Imports = {"shallow_copy": ("copy", "copy"), "deepcopy": ("copy", "deepcopy")}

_MOST_OBJECTS, _MOST_BORROWED = 20, 60
_COPYING = {"__reduce__", "__reduce_ex__", "__getstate__", "__setstate__", "__getnewargs__", "__copy__", "__deepcopy__"}
_ON_ONE = {f"__{name}__" for name in ("len", "str", "repr", "bool", "iter", "reversed", "abs", "int", "float")}
_ON_TWO = {f"__{name}__" for name in ("lt", "le", "gt", "ge", "eq", "ne", "add", "sub", "mul", "and", "or", "xor")}


def calls_of(
    method: Definition, parameters: Mapping[str, Sequence[str]], scenarios: Sequence[Term], language: str
) -> Iterator[Term]:
    """`scenarios` each end with an object of the method's class as `obj`, and a call on it.

    `parameters` has the names of the parameters of each method of the class, after the object's.
    """
    name, own = method.own_name, parameters[method.own_name]
    is_property = language == "python" and "property\n" in method.text.partition("def ")[0]
    objects = scenarios[:: max(1, len(scenarios) // _MOST_OBJECTS)]

    def after(scenario: Term, line: Term, *, in_place: bool = False) -> Term:
        lines = [*scenario.parts[: len(scenario.parts) - in_place], line]
        return terms.compound("lines", "", lines, [*scenario.labels, ""][: len(lines)], language)

    def on_object(*given: Term) -> Term:
        kind: Kind = "attribute" if is_property else "method"
        return terms.compound(kind, name, [OBJECT, *given], [""] * (1 + len(given)), language)

    for scenario, other in zip(objects, [*objects[1:], *objects[:1]], strict=True):
        makers = filter(None, map(terms.maker_of, (scenario, other)))
        if name in _COPYING:
            yield from (after(scenario, terms.compound("call", how, [OBJECT], [""], language)) for how in IMPORTS)
        elif name == "__hash__":
            pairs = (terms.compound("set", "", [OBJECT, maker], (), language) for maker in makers)
            yield from (after(scenario, terms.compound("call", "len", [pair], [""], language)) for pair in pairs)
        elif name in _ON_TWO:
            yield from (after(scenario, on_object(maker)) for maker in makers)
        elif name in _ON_ONE or not name.startswith("_"):
            yield after(scenario, on_object())
    # A method whose parameters are named as another's is taken to want the same values.
    borrowed = [
        (scenario, given)
        for scenario in scenarios
        if (last := scenario.parts[-1]).kind == "method" and last.parts[0].text == RECEIVER
        if (given := last.parts[1 : last.labels.count("")])
        and list(own[: len(given)]) == list(parameters.get(str(last.value), ["?"])[: len(given)])
    ]
    for scenario, given in borrowed[: _MOST_BORROWED * (not name.startswith("_") or name.endswith("__"))]:
        yield after(scenario, on_object(*given), in_place=True)
