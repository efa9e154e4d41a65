"""A copy of a program that says where each call went, in place of its answer.

A trace is `[path, steps, operands]`. A whole program prints it last, after `trace:`.

- `path` has a digit for each block, two for each condition (true, then false), and one for each comparison. Counts are
  0 to 3, then 4 for up to 7, 5 for up to 15, 6 for up to 31, and 7. A comparison's digit is the sum of 1 if its left
  operand was ever less, 2 if equal, and 4 if greater.
- `steps` is the sum of the counts.
- `operands` has `[comparison, left, right]` for the closest unequal numbers that each met, or the last short strings.
"""

import json
from collections.abc import Iterator
from contextlib import suppress

from counterexample_orchestrator.execution import stdin_program
from counterexample_orchestrator.execution.outcomes import RawOutcome
from counterexample_orchestrator.execution.programs import Harnessed
from counterexample_orchestrator.execution.variants import Source, Wrap
from counterexample_orchestrator.languages.surveys import Survey, Trace


def traced(source: Source) -> Harnessed:
    survey, is_program = source.survey, stdin_program.drives(source.code)
    sizes = survey.counters, len(survey.comparisons)
    preamble, files = source.instrumenter.runtime(*sizes, is_program)
    return source.rewritten(source.wrapped(_probes(source), preamble), {"traced": sizes}, files)


def read(raw: RawOutcome, survey: Survey) -> Trace | None:
    """None if the call died. The code under test could forge one, which would only mislead its own search."""
    if not isinstance(raw, bytes) or not raw.startswith(b"="):
        return None
    with suppress(ValueError, TypeError, RecursionError):
        reply = json.loads(raw[1:])
        path, steps, operands = json.loads(reply.rpartition("trace:")[2]) if type(reply) is str else reply
        sites = len(survey.comparisons)
        is_path = type(path) is str and len(path) == survey.counters + sites and path.isascii() and path.isdigit()
        if is_path and type(steps) is int:
            alike = (operand for operand in operands if len(operand) == 3 and _are_alike(*operand[1:]))
            return Trace(path, steps, {site: (a, b) for site, a, b in alike if type(site) is int and 0 <= site < sites})
    return None


def _are_alike(left: object, right: object) -> bool:
    if isinstance(left, int | float) and isinstance(right, int | float):
        return abs(left) < 1e39 > abs(right)
    return type(left) is str is type(right)


def _probes(source: Source) -> Iterator[Wrap]:
    survey, instrumenter = source.survey, source.instrumenter
    for counter, block in enumerate(survey.blocks):
        yield Wrap(block.first, *instrumenter.hit(survey, block, counter))
    for number, span in enumerate(survey.conditions):
        yield Wrap(span, *instrumenter.call("test", len(survey.blocks) + 2 * number))
    for site, (left, right) in enumerate(survey.comparisons):
        yield from (Wrap(left, *instrumenter.call("left", site)), Wrap(right, *instrumenter.call("right", site)))
