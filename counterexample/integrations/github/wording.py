"""An outcome as GitHub shows it. What comes from the repository or its runs stands only in code spans and blocks."""

from collections.abc import Iterator

from counterexample.integrations.github.outcome import Outcome
from counterexample.report import reviews, view
from counterexample.report.markdown import as_markdown, code_block, code_span
from counterexample.report.words import clip_bytes, counted, word
from counterexample.v1.repair_pb2 import RULE_STATUS_PASSED, RuleResult, RuleStatus
from counterexample.v1.report_pb2 import Report

# GitHub's limit for a comment, and for each text of a check run, is 65,535, in characters or in bytes.
MAX_BYTES = 64_000

Annotation = dict[str, str | int]

_MOST_ANNOTATIONS, _MOST_KEPT = 200, 20
_TITLE, _NAME, _EVIDENCE = 255, 200, 4000  # bytes
_LEFT_OUT = "*{:,} more did not fit.*"


def title(outcome: Outcome) -> str:
    parts = [counted(len(outcome.findings), "counterexample")] if outcome.findings else []
    if outcome.review and not outcome.findings and (survivors := reviews.survivors(outcome.review)):
        functions = counted(len(outcome.review.reviewed), "function")
        is_all = len(survivors) == len(outcome.review.reviewed)
        parts.append(f"{functions} survived" if is_all else f"{len(survivors):,} of {functions} survived")
    if results := outcome.results:
        parts.append(f"{len(results) - len(view.not_passed(results)):,} of {counted(len(results), 'rule')} passed")
    if outcome.troubles:
        parts.append("not all could be checked" if parts else "could not be checked")
    if outcome.is_inconclusive and outcome.conclusion != "failure":
        return f"Inconclusive: {'; '.join(parts) or 'too little could be checked'}"
    text = "; ".join(parts) or "no changed function could be attacked"
    return text[0].upper() + text[1:]


def body(outcome: Outcome) -> str:
    """Writes the comment within MAX_BYTES.

    Whole blocks are left out, since half a code block would turn the rest into Markdown.
    """
    opening = [f"**Counterexample** at {outcome.head}: {title(outcome).lower()}."]
    opening += [code_block(clip_bytes(trouble, _EVIDENCE)) for trouble in outcome.troubles]
    room = MAX_BYTES - _size(*opening)
    review = _review(outcome.review, room * 2 // 3 if outcome.rules else room) if outcome.review else ""
    return "\n\n".join(filter(None, [*opening, review, rules(outcome, room - _size(review))]))


def rules(outcome: Outcome, room: int = MAX_BYTES) -> str:
    """Lists each rule with its evidence, those that did not pass first."""
    if not (report := outcome.rules):
        return ""
    opening = ["### The base branch's rules"]
    if kept := outcome.kept:
        names = ", ".join(code_span(clip_bytes(path, _NAME)) for path in kept[:_MOST_KEPT])
        more = f" and {len(kept) - _MOST_KEPT:,} more" * (len(kept) > _MOST_KEPT)
        opening.append(f"These are protected, so the rules ran without the changes to them: {names}{more}.")
    if remarks := "\n".join(filter(None, [report.explanation, *report.notes, report.repair.caveat])):
        opening.append(code_block(clip_bytes(remarks, _EVIDENCE)))
    ordered = sorted(outcome.results, key=lambda rule: rule.status == RULE_STATUS_PASSED)
    blocks = [_rule(rule, outcome) for rule in (*ordered, *report.repair.not_applicable)]
    return "\n\n".join([*opening, *_fitting(blocks, room - _size(*opening))])


def annotations(outcome: Outcome) -> list[Annotation]:
    found = [
        _annotation(finding.path, finding.line, reviews.headline(finding), reviews.message(finding))
        for finding in outcome.findings
    ]
    for rule in outcome.failures:
        place = rule.schedule.place
        if place.line and place.file not in outcome.shifted:
            found.append(_annotation(place.file, place.line, f"{rule.rule_id}: {rule.schedule.message}", rule.evidence))
    return found[:_MOST_ANNOTATIONS]


def _review(report: Report, room: int) -> str:
    characters = room
    while _size(text := as_markdown(report, most_characters=characters)) > room:
        if not (characters := characters * 3 // 4):
            return ""
    return text


def _rule(rule: RuleResult, outcome: Outcome) -> str:
    status = word(RuleStatus, rule.status) or "does not apply"
    before = ", as it does on the base branch" * (status == "failed" and rule.rule_id in outcome.failed_before)
    heading = f"{code_span(clip_bytes(rule.rule_id, _NAME))} **{status}**{before}"
    evidence = "\n".join(clip_bytes(text, _EVIDENCE) for text in (rule.minimal_sample, rule.evidence) if text)
    return f"{heading}\n\n{code_block(evidence)}" if evidence else heading


def _annotation(path: str, line: int, heading: str, message: str) -> Annotation:
    texts = {"title": clip_bytes(heading, _TITLE), "message": clip_bytes(message or heading, _EVIDENCE)}
    return {"path": path, "start_line": max(line, 1), "end_line": max(line, 1), "annotation_level": "failure", **texts}


def _fitting(blocks: list[str], room: int) -> Iterator[str]:
    room -= _size(_LEFT_OUT.format(len(blocks)))
    for number, block in enumerate(blocks):
        if (room := room - _size(block)) < 0:
            yield _LEFT_OUT.format(len(blocks) - number)
            return
        yield block


def _size(*blocks: str) -> int:
    return sum(len(block.encode()) + 2 for block in blocks)
