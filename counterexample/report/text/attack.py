"""The sections of a text report that give the result, the inputs as they were understood, and how the run went."""

from collections.abc import Iterator

from counterexample.report import view
from counterexample.report.terminal import Line
from counterexample.report.text import parts, repair
from counterexample.report.text.parts import footer_row
from counterexample.report.words import clip, command, counted
from counterexample.v1 import report_pb2 as pb

_ONE_LINE = 100
_LONGEST_QUOTE = 70
_MOST_EARLIER_CALLS = 20
_MOST_ROWS, _WIDEST_ROW = 30, 200
_STOPS = {
    pb.STOP_REASON_MAX_SECONDS: "until the time was up",
    pb.STOP_REASON_MAX_RUNS: "until --max-runs was reached",
    pb.STOP_REASON_EXHAUSTED: "which is every input that the constraints allow",
    pb.STOP_REASON_NO_NEW_INPUTS: "until no new ones could be made",
    pb.STOP_REASON_SATURATED: "until further inputs reached nothing new",
}


def result(report: pb.Report) -> Iterator[Line]:
    if view.answers_went_unchecked(report):
        yield ("Answers were not checked", "bold yellow"), ": with no reference, only examples, crashes and limits are."
        yield ("To check them, pass --reference FILE with a solution that you trust. A slow brute force will do.",)
        yield ()
    if report.HasField("finding"):
        verdict = pb.VERDICT_ORDER_DEPENDENT if report.finding.earlier_calls else pb.VERDICT_COUNTEREXAMPLE
        yield parts.title(verdict), f": {view.headline(report.finding)}"
        yield from _finding(report, report.finding)
        if report.root_cause:
            yield ()
            yield (f"Why, in a model's {'replayed ' * view.is_replayed(report)}words: ", "bold"), report.root_cause
    elif report.HasField("suspect"):
        yield from _suspect(report)
    elif report.HasField("repair"):
        yield repair.headline(report)
    else:
        yield from parts.nothing_found(report, counted(report.stats.inputs, "input"))


def _suspect(report: pb.Report) -> Iterator[Line]:
    suspect, resume = report.suspect, f"counterexample resume {report.run_id}"
    yield ("Suspect", "bold yellow"), f": {view.failure(suspect.finding).name}, not yet a counterexample"
    yield from _finding(report, suspect.finding)
    yield ()
    yield (f"It is not claimed, because {suspect.reason}{':' if suspect.sentences else '.'}",)
    yield from ((f"  {sentence}",) for sentence in suspect.sentences)
    yield ()
    yield "If the input is legal and the solution fails on it:  ", (f"{resume} --legal", "bold")
    yield "If not, give the rule that it breaks, and search on: ", (f"{resume} --require 'RULE'", "bold")
    if suspect.sentences:
        yield (("To settle every such input, attack again with --validator FILE, or --waive what is listed.", "dim"),)


def _finding(report: pb.Report, finding: pb.Finding) -> Iterator[Line]:
    yield ()
    yield from ((f"  {call.text}",) for call in finding.earlier_calls[:_MOST_EARLIER_CALLS])
    if (hidden := len(finding.earlier_calls) - _MOST_EARLIER_CALLS) > 0:
        yield ((f"  … {counted(hidden, 'more call')}; --json has them all", "dim"),)
    call, expected, actual = (f"  {finding.call.text}", "bold"), (finding.expected, "green"), (finding.actual, "red")
    if finding.call.HasField("stdin"):
        yield from _program_finding(finding)
    elif not finding.HasField("expected"):
        yield call, ": ", actual
    elif len(finding.call.text + finding.expected + finding.actual) <= _ONE_LINE:
        yield call, ": expected ", expected, ", got " if finding.kind <= pb.FAILURE_KIND_CRASH else "; ", actual
    else:
        yield from ((call,), ("    expected  ", expected), ("    got       ", actual))
    if finding.difference:
        yield (f"    first difference at {finding.difference}",)
    if finding.line:
        yield f"  {report.solution_name}, line {finding.line}: ", (finding.line_text, "cyan")
    is_cut = _is_cut(finding.call.stdin) if finding.call.HasField("stdin") else finding.call.is_abbreviated
    if is_cut or report.HasField("growth"):
        yield ((f"  The whole input: counterexample show {report.run_id} --json, or --export input.txt", "dim"),)


def _program_finding(finding: pb.Finding) -> Iterator[Line]:
    yield from _block("input", finding.call.stdin, "bold")
    if finding.transcript:
        yield from _block("dialogue", finding.transcript, "")
    if finding.HasField("expected"):
        yield from _block("expected", finding.expected, "green")
    yield from _block("got", finding.actual, "red")


def _block(title: str, text: str, style: str) -> Iterator[Line]:
    rows = text.rstrip("\n").split("\n") if text.strip() else ["(nothing)"]
    shown = [clip(row, _WIDEST_ROW) for row in rows[:_MOST_ROWS]]
    shown += [f"… {counted(len(rows) - len(shown), 'more line')}"] if len(rows) > len(shown) else []
    yield from ((f"  {'' if at else title:10}", (row, style)) for at, row in enumerate(shown))


def _is_cut(text: str) -> bool:
    rows = text.rstrip("\n").split("\n")
    return len(rows) > _MOST_ROWS or max(map(len, rows)) > _WIDEST_ROW


def understood(report: pb.Report) -> Iterator[Line]:
    if not report.HasField("spec"):
        return
    spec = report.spec
    rows = [(f"{parameter.name}: {parameter.type}", view.source(parameter.source)) for parameter in spec.parameters]
    rows += [(constraint.expression, _origin(constraint)) for constraint in spec.constraints]
    width = max((len(text) for text, _ in rows if len(text) <= 50), default=0)
    where = "on stdin" if spec.HasField("input_format") else f"to {spec.function}"
    yield ("Inputs", "bold"), f" {where}, with {counted(spec.examples, 'example')}"
    if spec.input_format:
        yield from _block("format", spec.input_format, "cyan")
    for text, origin in rows:
        if len(text) > width:
            yield (f"  {text}",)
        yield f"  {text if len(text) <= width else '':{width}}  ", (origin, "dim")
    for line in spec.not_understood:
        yield ("  not understood, so not enforced: ", "yellow"), line


def _origin(constraint: pb.Constraint) -> str:
    origin = view.origin(constraint)
    if constraint.force in (pb.FORCE_ASSUMED, pb.FORCE_PREFERRED):
        return origin
    origin += f" from {constraint.url}" if constraint.url else ""
    return f"{origin}: {clip(constraint.quote, _LONGEST_QUOTE)}" if constraint.quote else origin


def footer(report: pb.Report) -> Iterator[Line]:
    stats, spec, tests = report.stats, report.spec, report.tests
    if tests.total:
        failure = f", then failed {tests.failed}" if tests.failed else ""
        yield footer_row("Tests", f"passed {tests.passed:,} of the problem's {tests.total:,}{failure}")
    if stats.inputs:
        families = ", ".join(f"{family.family} {family.inputs:,}" for family in stats.families)
        stop = f", {_STOPS[report.stop_reason]}" if report.stop_reason in _STOPS else ""
        yield footer_row("Tried", f"{counted(stats.inputs, 'input')} in {stats.seconds:.2f} s{stop}")
        yield footer_row("", families + (f"; found by {stats.found_by}" if stats.found_by else ""))
        silent = f"; the reference gave none for {stats.oracle_silent:,}" if stats.oracle_silent else ""
        rules = "numbers as printed" if spec.exact_numbers else f"floats within {spec.tolerance:g}"
        rules += ", lists in any order" * spec.any_order
        if spec.HasField("answer_in"):
            rules = f"as left in {spec.parameters[spec.answer_in].name}, {rules}"
        elif spec.HasField("input_format"):
            rules = f"by tokens{' in any case' * spec.any_case}, {rules.replace('lists ', '')}"
        rules += ", then by a checker or the built-in rules" * spec.has_checker
        if (report.answers_checked or stats.answers_compared) and not spec.is_interactive:
            yield footer_row("Compared", f"{counted(stats.answers_compared, 'answer')}, {rules}{silent}")
    if written := [proposal.step.replace("_", " ") for proposal in report.proposals]:
        reread = f"; counterexample show {report.run_id} --oracle" if "oracle" in written else ""
        yield footer_row("Judged by", f"a model's {', '.join(written)}, tested on the examples{reread}")
    if stats.spending.nano_usd:
        yield footer_row("Spent", view.spending(stats.spending))
    if report.HasField("isolation"):
        limits = f"; {view.limits(spec)}" if spec.time_limit_seconds else ""
        yield footer_row("Sandbox", view.sandbox(report.isolation) + limits)
    if report.run_id:
        yield footer_row("Repeat", command(report.repeat_arguments))
        if report.verdict == pb.VERDICT_INCONCLUSIVE and report.model_calls:
            yield footer_row("Resume", f"counterexample resume {report.run_id}")
        yield footer_row("Run", report.run_id)
