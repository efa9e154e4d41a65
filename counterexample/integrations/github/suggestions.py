"""Verified fixes as suggested changes. GitHub offers to commit one only from a comment on lines of the diff."""

import re
from collections.abc import Callable
from hashlib import sha256

from github.NamedUser import NamedUser
from github.Organization import Organization
from github.PullRequest import PullRequest

from counterexample.integrations.github.outcome import Outcome
from counterexample.integrations.github.wording import MAX_BYTES
from counterexample.report.markdown import TOO_MANY_TICKS, code_span, fence_for
from counterexample.report.words import clip_bytes
from counterexample.v1.review_pb2 import ReviewFinding

_MARK = "<!-- counterexample:suggestion "
_MOST = 10
_HUNK = re.compile(r"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


def update(pull: PullRequest, outcome: Outcome, is_ours: Callable[[NamedUser | Organization], bool]) -> None:
    """Leaves exactly those that were verified on this head."""
    fixed = [finding for finding in outcome.findings if finding.HasField("fix")][:_MOST]
    wanted = {
        _body(finding, outcome.head): finding for finding in fixed if not TOO_MANY_TICKS.search(finding.fix.replacement)
    }
    for comment in [
        posted for posted in pull.get_review_comments() if posted.body.startswith(_MARK) and is_ours(posted.user)
    ]:
        if wanted.pop(comment.body, None) is None:
            comment.delete()
    patches = {file.filename: file.patch or "" for file in pull.get_files()} if wanted else {}
    for body, finding in wanted.items():
        first, last = finding.fix.first_line, finding.fix.last_line
        if len(body.encode()) > MAX_BYTES or not _is_shown(patches.get(finding.path, ""), first, last):
            continue
        if first == last:
            pull.create_review_comment(body, outcome.head, finding.path, last, "RIGHT")
        else:
            pull.create_review_comment(body, outcome.head, finding.path, last, "RIGHT", first, "RIGHT")


def _body(finding: ReviewFinding, head: str) -> str:
    """Writes a suggestion with the replacement verbatim, since that is what will be committed."""
    code = finding.fix.replacement
    fence = fence_for(code)
    identity = sha256(head.encode() + finding.SerializeToString(deterministic=True)).hexdigest()[:16]
    return (
        f"{_MARK}{identity} -->\nThis fixes {code_span(clip_bytes(finding.call, 300))}. With it, the attack ran again "
        f"and found nothing.\n\n{fence}suggestion\n{code}{fence}"
    )


def _is_shown(patch: str, first: int, last: int) -> bool:
    hunks = ((int(start), int(length or 1)) for start, length in _HUNK.findall(patch))
    return any(start <= first <= last < start + length for start, length in hunks)
