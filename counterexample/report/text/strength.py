"""A pass's strength and a timeout's growth, as people read them."""

from collections.abc import Iterator, Sequence

from counterexample.report.terminal import Line
from counterexample.report.words import clip, counted
from counterexample.v1 import strength_pb2 as pb
from counterexample.v1.report_pb2 import Report

_MOST_LISTED = 5
_MOST_MEASUREMENTS = 5
_LONGEST_CALL = 100


def growth(report: Report) -> Iterator[Line]:
    if not report.HasField("growth"):
        return
    yield ("Growth", "bold"), f" of its time with n = {report.growth.size_of}: {report.growth.summary}"
    for measured in report.growth.measurements[-_MOST_MEASUREMENTS:]:
        seconds = f"over {measured.seconds:g}" if measured.was_stopped else f"{measured.seconds:.3f}"
        yield (f"  {measured.size:>11,}  {seconds} s",)


def strength(report: Report) -> Iterator[Line]:
    if not report.HasField("strength"):
        return
    found = report.strength
    yield (("Strength", "bold"),)
    if found.HasField("coverage"):
        yield from _coverage(found.coverage)
    if found.largest_call:
        call = clip(found.largest_call, _LONGEST_CALL)
        yield _row("largest", f"size {found.largest_size:,}: {call}" if found.largest_size else call)
    for size in found.unreached:
        reached = f"{size.quantity} up to {int(size.reached):,}; the stated maximum is {int(size.stated):,}"
        yield ((f"  {'not reached':12}{reached}", "yellow"),)
    if found.exhausted_range:
        yield _row("exhaustive", f"{found.exhausted_range} ({counted(found.exhausted_inputs, 'legal input')})")
    if found.HasField("mutation"):
        slips = counted(found.mutation.mutants, "deliberate slip")
        yield _row("mutants", f"these inputs catch {found.mutation.caught} of {slips}")
        yield from _listed([(mutant.line, "not caught", mutant.after) for mutant in found.mutation.survivors])
    yield from ((("  " + caveat, "dim"),) for caveat in found.caveats)


def _coverage(coverage: pb.Coverage) -> Iterator[Line]:
    yield _row("branches", f"{coverage.branches_taken} of {coverage.branches} taken")
    yield from _listed([(place.line, "never reached", place.text) for place in coverage.never_reached])
    yield from _listed([(place.line, place.remark, place.text) for place in coverage.one_sided])


def _listed(lines: Sequence[tuple[int, str, str]]) -> Iterator[Line]:
    for number, remark, text in lines[:_MOST_LISTED]:
        yield *_row("", f"line {number}, {remark}: "), (text, "cyan")
    if len(lines) > _MOST_LISTED:
        yield _row("", f"… {len(lines) - _MOST_LISTED} more; --json has them")


def _row(label: str, text: str) -> Line:
    return (f"  {label:12}{text}",)
