"""Copies of a program with one deliberate slip each. A compiled program is built once, with a switch for them all."""

from collections.abc import Callable, Sequence

from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.execution.programs import Harnessed
from counterexample_orchestrator.execution.variants import Source, Wrap, with_files
from counterexample_orchestrator.languages.protocol import MUTANT_FILE
from counterexample_orchestrator.languages.surveys import Change, Span


class Mutants:
    def __init__(self, source: Source, changes: Sequence[Change]) -> None:
        self._source = source
        self._changes = changes
        self._switched = self._with_a_switch() if source.instrumenter.mutant_switch else None

    def code(self, change: Change, backend: Backend, watch: Callable[[], None]) -> Harnessed:
        """Raises InvalidInput if they do not compile."""
        if not (self._switched and self._switched.build):
            text = self._source.survey.source
            return self._source.rewritten(changed(text, change, Span(0, len(text), 1)))
        number = self._changes.index(change)
        built = with_files(self._switched.build.program(backend, watch), {MUTANT_FILE: b"%d" % number})
        return self._switched._replace(
            program=built, build=None, settings={**self._switched.settings, "mutant": number}
        )

    def _with_a_switch(self) -> Harnessed:
        source, wraps = self._source, []
        switch = source.instrumenter.mutant_switch
        for number, change in enumerate(self._changes):
            if change.expression:
                other = changed(source.survey.source, change, change.expression).decode()
                wraps.append(Wrap(change.expression, f"({switch} == {number} ? ({other}) : (", "))"))
            else:
                wraps.append(Wrap(change.token, f"{{ if ({switch} != {number}) ", " }"))
        return source.rewritten(source.wrapped(wraps, source.instrumenter.mutant_preamble))


def changed(source: bytes, change: Change, within: Span) -> bytes:
    return (
        source[within.start : change.token.start] + change.replacement.encode() + source[change.token.end : within.end]
    )
