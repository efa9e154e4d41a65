"""A review as Markdown. Whatever comes from the project stands in code, so it can be no link, markup or mention."""

import json
import re

from counterexample.report import reviews
from counterexample.report.terminal import harmless, harmless_lines
from counterexample.report.words import counted
from counterexample.v1 import review_pb2 as pb
from counterexample.v1.report_pb2 import Report

# GitHub knows no code span of over 80 backticks, and ends any block at 255. Longer runs are written as escapes.
TOO_MANY_TICKS = re.compile("`{40,}")

_LEFT_OUT = "{} left out for want of room."


def code_span(text: str) -> str:
    """Writes text as code on one line. It is not fit for a table's cell, which a `|` would end."""
    text = _with_short_runs(harmless(text))
    ticks = "`" * (_longest_run(text) + 1)
    padding = " " * ("`" in text or text != text.strip() or not text)
    return f"{ticks}{padding}{text}{padding}{ticks}"


def code_block(text: str, language: str = "") -> str:
    text = _with_short_runs(text)
    fence = fence_for(text)
    return "\n".join([fence + re.sub(r"\W", "", language), harmless_lines(text.removesuffix("\n")), fence])


def fence_for(code: str) -> str:
    return "`" * max(3, _longest_run(code) + 1)


def _finding(finding: pb.ReviewFinding) -> str:
    parts = [
        f"### {code_span(finding.function)}: {reviews.claim(finding)}",
        code_span(f"{finding.path}:{finding.line}"),
        code_block(reviews.message(finding), "text"),
    ]
    if finding.accept:
        entry = code_span(json.dumps(finding.accept, ensure_ascii=False))
        parts.append(f"If this is meant, add {entry} to `accept` under `[review]` in `counterexample.toml`.")
    if finding.regression_test:
        parts += [
            "<details><summary>Regression test</summary>",
            code_span(finding.regression_test_path),
            code_block(finding.regression_test, finding.language),
            "</details>",
        ]
    if finding.HasField("fix"):
        parts += ["This fix survived a fresh attack:", code_block(finding.fix.patch, "diff")]
    return "\n\n".join(parts)


def as_markdown(report: Report, *, most_characters: int | None = None) -> str:
    """Writes a review. Sections that do not fit are left out whole, and counted."""
    sections = [
        *([code_block(report.explanation, "text")] if report.explanation else ()),
        *map(_finding, reviews.findings(report)),
        _listing("Inconclusive", [(function, reviews.strength(function)) for function in reviews.undecided(report)]),
        _listing("Skipped", [(function, reviews.reason(function)) for function in reviews.skipped(report)]),
        _listing("Survived", [(function, reviews.strength(function)) for function in reviews.survivors(report)]),
        *(code_block(note, "text") for note in report.notes),
    ]
    text, left_out = f"## Counterexample review\n\n{reviews.summary(report)}", 0
    for section in filter(None, sections):
        if most_characters is None or len(text) + len(section) + len(_LEFT_OUT) + 30 <= most_characters:
            text += f"\n\n{section}"
        else:
            left_out += 1
    ending = f"\n\n{_LEFT_OUT.format(counted(left_out, 'section'))}" if left_out else ""
    return f"{text}{ending}\n"[:most_characters]


def _listing(title: str, rows: list[tuple[pb.ReviewedFunction, str]]) -> str:
    lines = [
        f"- {code_span(function.function)} at {code_span(f'{function.path}:{function.line}')}: {said}"
        + (f". {code_span(function.detail)}" if function.detail else "")
        + (f". To take it as meant, add {code_span(function.accept)} to `accept`" if function.accept else "")
        for function, said in rows
    ]
    return (
        "\n".join([f"<details><summary>{title}: {len(rows)}</summary>", "", *lines, "", "</details>"]) if rows else ""
    )


def _with_short_runs(text: str) -> str:
    return TOO_MANY_TICKS.sub(lambda run: r"\x60" * len(run[0]), text)


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
