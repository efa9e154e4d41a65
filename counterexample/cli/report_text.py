"""A report as people read it: the result first, then what it rests on."""

import shlex
from collections.abc import Iterator

from counterexample.cli import model_text, repair_text, strength_text
from counterexample.report.terminal import Line, Span
from counterexample.report.words import word
from counterexample.v1 import report_pb2 as pb
from counterexample.v1 import sandbox_pb2

_ONE_LINE = 100
_LONGEST_QUOTE = 70
_MOST_EARLIER_CALLS = 20
_MOST_ROWS, _WIDEST_ROW = 30, 200
_KINDS = {
    pb.FAILURE_KIND_WRONG_ANSWER: "wrong answer",
    pb.FAILURE_KIND_CRASH: "crash",
    pb.FAILURE_KIND_TIMEOUT: "timeout",
    pb.FAILURE_KIND_MEMORY: "out of memory",
}
_SOURCES = {
    pb.SOURCE_STATEMENT: "statement",
    pb.SOURCE_TYPE_HINT: "type hint",
    pb.SOURCE_FLAG: "--require",
    pb.SOURCE_SPEC_FILE: "spec file",
    pb.SOURCE_EXAMPLES: "from the examples",
    pb.SOURCE_GUESS: "guessed",
    pb.SOURCE_LANGUAGE: "what its type holds exactly",
    pb.SOURCE_MODEL: "read by a model",
    pb.SOURCE_CITATION: "cited",
}
_STOPS = {
    pb.STOP_REASON_MAX_SECONDS: "until the time was up",
    pb.STOP_REASON_MAX_RUNS: "until --max-runs was reached",
    pb.STOP_REASON_EXHAUSTED: "which is every input that the constraints allow",
    pb.STOP_REASON_NO_NEW_INPUTS: "until no new ones could be made",
}


def lines(report: pb.Report) -> Iterator[Line]:
    parts = (
        _result,
        strength_text.growth,
        strength_text.strength,
        repair_text.fix,
        repair_text.project,
        _notes,
        _understood,
        repair_text.attempts,
        model_text.facts,
        model_text.calls,
        _footer,
    )
    sections = [list(section(report)) for section in parts]
    for index, section in enumerate(filter(None, sections)):
        yield from [(), *section] if index else section


def _result(report: pb.Report) -> Iterator[Line]:
    has_searched = report.verdict in (pb.VERDICT_SURVIVED, pb.VERDICT_COUNTEREXAMPLE, pb.VERDICT_ORDER_DEPENDENT)
    if has_searched and not report.answers_checked:
        yield ("Answers were not checked", "bold yellow"), ": with no reference, only examples, crashes and limits are."
        yield ("To check them, pass --reference FILE with a solution that you trust. A slow brute force will do.",)
        yield ()
    if report.HasField("finding"):
        yield _headline(report.finding)
        yield from _finding(report, report.finding)
        if report.root_cause:
            yield ()
            is_replayed = any(each.HasField("replayed") for each in report.model_calls)
            yield (f"Why, in a model's {'replayed ' * is_replayed}words: ", "bold"), report.root_cause
    elif report.HasField("suspect"):
        yield from _suspect(report)
    elif report.HasField("repair"):
        yield repair_text.headline(report)
    elif report.verdict == pb.VERDICT_SURVIVED:
        caveat = " Read the notes." if report.notes else ""
        yield (
            ("Survived", "bold green"),
            f" {_count(report.stats.inputs, 'input')}. This is evidence, not proof.{caveat}",
        )
    elif report.state == pb.RUN_STATE_RUNNING:
        yield (("Still running.", "bold"),)
    else:
        is_unreliable = report.verdict == pb.VERDICT_ORACLE_UNRELIABLE
        title = "Refused" if report.state == pb.RUN_STATE_REFUSED else "Inconclusive"
        yield ("Oracle unreliable" if is_unreliable else title, "bold yellow"), f": {report.explanation}."


def _headline(finding: pb.Finding) -> Line:
    kind = _KINDS.get(finding.kind, "failure")
    if finding.earlier_calls:
        return ("Order dependent", "bold red"), f": {kind}, but only after earlier calls in the same process"
    return ("Counterexample", "bold red"), f": {kind}"


def _suspect(report: pb.Report) -> Iterator[Line]:
    suspect, resume = report.suspect, f"counterexample resume {report.run_id}"
    yield ("Suspect", "bold yellow"), f": {_KINDS.get(suspect.finding.kind, 'failure')}, not yet a counterexample"
    yield from _finding(report, suspect.finding)
    yield ()
    yield (f"It is not claimed, because {suspect.reason}{':' if suspect.sentences else '.'}",)
    yield from ((f"  {sentence}",) for sentence in suspect.sentences)
    yield ()
    yield "If the input is legal and the solution fails on it:  ", (f"{resume} --legal", "bold")
    yield "If not, give the rule that it breaks, and search on: ", (f"{resume} --require 'RULE'", "bold")


def _finding(report: pb.Report, finding: pb.Finding) -> Iterator[Line]:
    yield ()
    yield from ((f"  {call.text}",) for call in finding.earlier_calls[:_MOST_EARLIER_CALLS])
    if (hidden := len(finding.earlier_calls) - _MOST_EARLIER_CALLS) > 0:
        yield ((f"  … {_count(hidden, 'more call')}; --json has them all", "dim"),)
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
    is_cut = _is_cut(finding.call.stdin) if finding.call.HasField("stdin") else "…" in finding.call.text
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
    shown = [row if len(row) <= _WIDEST_ROW else f"{row[:_WIDEST_ROW]}…" for row in rows[:_MOST_ROWS]]
    shown += [f"… {_count(len(rows) - len(shown), 'more line')}"] if len(rows) > len(shown) else []
    yield from ((f"  {'' if at else title:10}", (row, style)) for at, row in enumerate(shown))


def _is_cut(text: str) -> bool:
    rows = text.rstrip("\n").split("\n")
    return len(rows) > _MOST_ROWS or max(map(len, rows)) > _WIDEST_ROW


def _notes(report: pb.Report) -> Iterator[Line]:
    for note in report.notes:
        yield ("Note: ", "yellow"), note
    for suggestion in report.suggestions:
        yield ("Tip: ", "cyan"), suggestion


def _understood(report: pb.Report) -> Iterator[Line]:
    if not report.HasField("spec"):
        return
    spec = report.spec
    rows = [(f"{each.name}: {each.type}", _SOURCES.get(each.source, "")) for each in spec.parameters]
    rows += [(each.expression, _origin(each)) for each in spec.constraints]
    width = max((len(text) for text, _ in rows if len(text) <= 50), default=0)
    where = "on stdin" if spec.HasField("input_format") else f"to {spec.function}"
    yield ("Inputs", "bold"), f" {where}, with {_count(spec.examples, 'example')}"
    if spec.input_format:
        yield from _block("format", spec.input_format, "cyan")
    for text, origin in rows:
        if len(text) > width:
            yield (f"  {text}",)
        yield f"  {text if len(text) <= width else '':{width}}  ", (origin, "dim")
    for line in spec.not_understood:
        yield ("  not understood, so not enforced: ", "yellow"), line


def _origin(constraint: pb.Constraint) -> str:
    source = _SOURCES.get(constraint.source, "")
    if constraint.force == pb.FORCE_ASSUMED:
        return f"assumed {source}"
    if constraint.force == pb.FORCE_PREFERRED:
        return f"tried first, not required; {source}"
    quote = constraint.quote if len(constraint.quote) <= _LONGEST_QUOTE else f"{constraint.quote[:_LONGEST_QUOTE]}…"
    source = f"{source} from {constraint.url}" if constraint.url else source
    return f"{source}: {quote}" if quote else source


def _footer(report: pb.Report) -> Iterator[Line]:
    stats, spec = report.stats, report.spec
    if stats.inputs:
        families = ", ".join(f"{each.family} {each.inputs:,}" for each in stats.families)
        stop = f", {_STOPS[report.stop_reason]}" if report.stop_reason in _STOPS else ""
        yield _label("Tried"), f"{_count(stats.inputs, 'input')} in {stats.seconds:.2f} s{stop}"
        yield _label(""), families + (f"; found by {stats.found_by}" if stats.found_by else "")
        silent = f"; the reference gave none for {stats.oracle_silent:,}" if stats.oracle_silent else ""
        rules = f"floats within {spec.tolerance:g}{', lists in any order' if spec.any_order else ''}"
        if spec.HasField("answer_in"):
            rules = f"as left in {spec.parameters[spec.answer_in].name}, {rules}"
        elif spec.HasField("input_format"):
            rules = f"by tokens{' in any case' * spec.any_case}, {rules.replace('lists ', '')}"
        rules += ", then by the checker" * spec.has_checker
        if (report.answers_checked or stats.answers_compared) and not spec.is_interactive:
            yield _label("Compared"), f"{_count(stats.answers_compared, 'answer')}, {rules}{silent}"
    if written := [each.step.replace("_", " ") for each in report.proposals]:
        reread = f"; counterexample show {report.run_id} --oracle" if "oracle" in written else ""
        yield _label("Judged by"), f"a model's {', '.join(written)}, tested on the examples{reread}"
    if stats.spending.nano_usd:
        yield _label("Spent"), model_text.spending(stats.spending)
    if report.HasField("isolation"):
        limits = (
            f"; {spec.time_limit_seconds:g} s of CPU a call, {spec.memory_limit_bytes >> 20} MiB"
            if spec.time_limit_seconds
            else ""
        )
        is_ours = report.isolation.tier != sandbox_pb2.TIER_EXTERNAL
        tier = f"{word(sandbox_pb2.Tier, report.isolation.tier).replace('_', ' ')} tier"
        is_contree = any(layer.name == "contree" for layer in report.isolation.layers)
        place = tier if is_ours else "Nebius Sandboxes" if is_contree else "a Judge0 server"
        yield _label("Sandbox"), f"{place}{limits}"
    if report.run_id:
        yield _label("Repeat"), shlex.join(["counterexample", *report.repeat_arguments])
        if report.verdict == pb.VERDICT_INCONCLUSIVE and report.model_calls:
            yield _label("Resume"), f"counterexample resume {report.run_id}"
        yield _label("Run"), report.run_id


def _label(text: str) -> Span:
    return f"{text:10}", "bold"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
