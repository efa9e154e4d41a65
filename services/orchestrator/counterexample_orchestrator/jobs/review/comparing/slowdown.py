"""Whether a change has made a function far slower on a large input."""

import re
from collections.abc import Iterator, Sequence

from counterexample_orchestrator.jobs.review.calling import Texts
from counterexample_orchestrator.jobs.review.comparing.function_pair import FunctionPair
from counterexample_orchestrator.jobs.review.comparing.results import Outcome
from counterexample_orchestrator.jobs.review.jails import CallLimits

_SIZE = 8000
_LIMITS = CallLimits(seconds=0.3, within=1.0, timed=True)
_LEAST_SECONDS, _LEAST_FACTOR = 0.03, 15
_MOST_INPUTS = 4
_TEXT = r"""(?:'[^'\\]*'|"[^"\\]*")"""
# Each literal is replaced with a long one of its kind, as Python and as JavaScript write that.
_ENLARGEMENTS = (
    (r"\[-?\d+(?:, -?\d+)*\]", f"list(range({_SIZE}))", f"[...Array({_SIZE}).keys()]"),
    (rf"\[{_TEXT}(?:, {_TEXT})*\]", f"list(map(str, range({_SIZE})))", f"[...Array({_SIZE}).keys()].map(String)"),
    (rf"(?<![\w'\"]){_TEXT}(?!:)", rf"(\g<0> * {_SIZE})", rf"\g<0>.repeat({_SIZE})"),
)


def slowdown(pair: FunctionPair, samples: Sequence[Texts]) -> str:
    """Returns a remark, or nothing. It is no finding, since nothing says how large an input may be."""
    for texts in list(dict.fromkeys(_enlarged(samples, pair.calling.language)))[:_MOST_INPUTS]:
        # A busy machine could spoil one measurement, but hardly two in different jails.
        if _times(pair, texts, in_second_jail=False) and (times := _times(pair, texts, in_second_jail=True)):
            return f"it is now far slower: {pair.call_text(texts)} took {times}"
    return ""


def _enlarged(samples: Sequence[Texts], language: str) -> Iterator[Texts]:
    for pattern, *replacements in _ENLARGEMENTS:
        with_it = [texts for texts in samples if any(re.search(pattern, text) for text in texts)]
        for texts in (*with_it[:1], *with_it[-1:]):
            yield tuple(re.sub(pattern, replacements[language != "python"], text) for text in texts)


def _times(pair: FunctionPair, texts: Texts, *, in_second_jail: bool) -> str:
    for trial in pair.run([texts], _LIMITS, in_second_jail=in_second_jail):
        is_cut_off = Outcome.read(trial.actual[0]).state == "slow"
        before, now = (marks.get("seconds", _LIMITS.seconds * is_cut_off) for marks in trial.marks)
        if trial.expected[0][0] == "=" and now > max(_LEAST_SECONDS, _LEAST_FACTOR * before):
            return f"{before * 1000:.1f} ms, and now takes {'over ' * is_cut_off}{now * 1000:.0f} ms"
    return ""
