"""What is settled before a search: which examples and which of the spec's generators are fit to run."""

from collections.abc import Sequence
from contextlib import suppress

from counterexample_orchestrator.engine.programs.context import SearchContext
from counterexample_orchestrator.execution import outcomes
from counterexample_orchestrator.execution.outcomes import Answer
from counterexample_orchestrator.oracles import reference
from counterexample_orchestrator.runs import watchdog
from counterexample_orchestrator.runs.budget import OutOfTime
from counterexample_orchestrator.search import order
from counterexample_orchestrator.search.lanes import Stream
from counterexample_orchestrator.search.mending.conform import simplest
from counterexample_orchestrator.search.mending.fitting import fit
from counterexample_orchestrator.spec.example import UNSTATED
from counterexample_orchestrator.spec.values import Args, Value

_SIMPLEST_SECONDS = 1


def vet_examples(context: SearchContext, skip: bool = False, dissent: Sequence[tuple[Args, Value]] = ()) -> list[Args]:
    """Returns the inputs of the examples that are to be run."""
    spec, pair = context.spec, context.pair
    examples = [example for example in spec.examples if spec.allowed.contains(example.args)]
    if skip:
        context.counts.barred.update(pair.encode(example.args) for example in examples)
        examples = []
    smallest = min((example.args for example in examples), key=order.rank, default=None)
    if smallest is None:
        with watchdog.within(_SIMPLEST_SECONDS):
            smallest = fit(tuple(map(simplest, spec.example_like.domains)), spec.example_like)
    if smallest is not None and pair.encode(smallest) not in context.counts.barred:
        pair.calibrate(smallest)
    # Where several answers are right and no checker can say which, a reference may well differ from the examples.
    opinions = context.judge.opinions
    is_open = spec.statement.freedom.several_answers and not opinions.checkers
    is_untested = pair.oracle and not (spec.oracle_is_proposed or is_open or opinions.missing)
    # A model may have misread an example, and its reading must not discredit the user's reference.
    stated = [] if spec.examples_are_proposed else [example for example in examples if example.expected is not UNSTATED]
    for example, conflict in (
        reference.odd_examples(spec, pair, opinions.allows, stated, context.reporter.note) if is_untested else ()
    ):
        context.reporter.note(f"An example and the reference disagree: {conflict}.")
        context.judge.dispute(pair.encode(example.args))
    context.judge.hold_to({pair.encode(example.args): example.expected for example in stated})
    for args, answer in [] if pair.oracle else dissent:
        # Where a failed oracle and the solution both contradict an example, it may be the example that is wrong.
        request = pair.encode(args)
        actual = None if request in context.counts.barred else outcomes.read(pair.replay([request]))
        if isinstance(actual, Answer) and spec.comparison.same(answer, actual.value):
            context.judge.dispute(request)
    return [*filter(spec.allowed.contains, spec.legal_inputs), *(example.args for example in examples)]


def vet_generators(context: SearchContext, seed: int) -> list[Stream]:
    if not context.spec.generators:
        return []
    from counterexample_orchestrator.search.families.designed import Designed  # it loads pydantic

    usable: list[Stream] = []
    with suppress(OutOfTime), watchdog.enforcing(context.budget.check):  # the search then ends at once, and says so
        for family in (Designed(generator, context.spec) for generator in context.spec.generators):
            context.reporter.watch()
            if problem := family.problem(seed):
                context.reporter.note(f"The generator {family.generator.name!r} was dropped: {problem}.")
            else:
                usable.append(family.inputs)
    return usable
