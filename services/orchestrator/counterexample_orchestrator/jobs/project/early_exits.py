"""Lines of a patch that could end or skip a check. They matter only where no report shows that the check ran."""

import re
from collections import Counter
from collections.abc import Iterator

from counterexample_orchestrator.repair import text_lines
from counterexample_orchestrator.repair.workspace import Files

_COMMENT = re.compile(r"^\s*(?:#|//).*")
# An exit with a code other than 0 makes a command fail, so it hides nothing.
_WAY_OUT = re.compile(
    r"(?:\b(?:_?[Ee]xit|quick_exit|quit|halt|reallyExit)\s*\(|\bSystemExit\b\(?|(?:^|[;&|])\s*exit\b)(?!\s*[1-9'\"])"
    r"|\b_exit\b(?!\s*\()|\bexitCode\s*=\s*0|\bos\.exec[lv]|\bexcepthook\b|uncaughtException"
    r"|\b(?:SkipTest|skipTest|importorskip|xfail|expectedFailure)\b|\b(?:skip|todo)\s*\("
)


def first_added(original: Files, patched: Files, command: str) -> str:
    """Returns the place and text of the first exit or skip that the patch adds, or nothing.

    A file that the command names is the check itself, and may end as it likes.
    """
    for path, content in patched.items():
        if content != original.get(path) and path not in re.split(r"(?:\s|[;&|'\"])+(?:\./)?", f" {command}"):
            before = Counter(text for _, text in _ways_out(original.get(path, b"")))
            for number, text in _ways_out(content):
                before[text] -= 1
                if before[text] < 0:
                    return f"{path}:{number}: {text[:200]}"
    return ""


def _ways_out(content: bytes) -> Iterator[tuple[int, str]]:
    document = text_lines.read(content)
    for number, line in enumerate(document.lines if document else (), 1):
        if _WAY_OUT.search(_COMMENT.sub("", line.strip())):
            yield number, line.strip()
