"""Whether two regular expressions that a call returned match differently, or are only spelt differently."""

import ast
import json
import re
from contextlib import suppress
from random import Random

from counterexample_orchestrator.jobs.review.arguments import patterns
from counterexample_orchestrator.jobs.review.calling import Texts
from counterexample_orchestrator.jobs.review.comparing.function_pair import Difference, FunctionPair
from counterexample_orchestrator.jobs.review.comparing.results import Described
from counterexample_orchestrator.jobs.review.jails import CallLimits

_SAMPLES = 40
_ENDS = ("a", "/", "\n")
_MATCHES = {
    "python": "[(found.regs, found.groupdict()) if (found := {pattern}.search(text)) else None for text in {texts}]",
    "javascript": "((pattern) => {texts}.map((text) => JSON.stringify([text.match(pattern), text.search(pattern)])))"
    "({pattern})",
}


def match_alike(pair: FunctionPair, texts: Texts, difference: Difference, limits: CallLimits) -> bool:
    """Each version's jail tries its pattern on texts that either one matches, and on near misses of those."""
    if not (gap := difference.gap):
        return False
    old, new = (_source(side, pair.calling.language) for side in (gap.expected, gap.actual))
    parsed = [patterns.parse(old, new), patterns.parse(new, old)] if old and new and old != new else []
    if not parsed or None in parsed:
        return bool(parsed)  # With no texts to try them on, nothing shows that they differ.
    rng = Random(0)
    samples = {patterns.sample(pattern, rng) for pattern in parsed if pattern is not None for _ in range(_SAMPLES)}
    tried = json.dumps(sorted({text for sample in samples for text in _around(sample)}), ensure_ascii=False)
    replies = []
    for callee in (pair.oracle, pair.function):
        setup, call = pair.script(callee, texts)
        pattern = gap.view.replace("@", difference.observed or call, 1)
        matches = _MATCHES[pair.calling.language].format(pattern=pattern, texts=tried)
        script = (setup, call, matches) if difference.observed else (setup, matches)
        replies += [result[len(script) - 2 :] for result in callee.jail.call(callee.target, [script], limits)()]
    return len(replies) == 2 and replies[0] == replies[1] and str(replies[0]).startswith("[['=', ['list'")


def _source(value: Described, language: str) -> str:
    written = value[1] if type(value) is list and value[0] == "written" else ""
    if language != "python":
        return found[1] if (found := re.fullmatch(r"(?s)/(.+)/[a-z]*", written)) else ""
    found = re.fullmatch(r"""(?s)re\.compile\((['"].*['"])(?:, [\w.|]+)?\)""", written)
    with suppress(SyntaxError, ValueError):  # The project's code could have changed what the jail sends.
        return str(ast.literal_eval(found[1])) if found else ""
    return ""


def _around(text: str) -> list[str]:
    return [text, text[1:], text[:-1], text.swapcase(), *(near for end in _ENDS for near in (text + end, end + text))]
