"""A run's progress, on stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from counterexample.report import events
from counterexample.report.terminal import Terminal, harmless
from counterexample.report.words import phrase
from counterexample.v1 import events_pb2
from counterexample.v1.events_pb2 import Event

_LOG_SECONDS = 2


class _Status:
    def __init__(self) -> None:
        self._step = "starting"
        self._suspect = ""
        self._inputs, self._noun = 0, "inputs"
        self.seconds = 0.0

    def update(self, event: Event) -> None:
        if event.started.repeat_arguments[:1] == ["interleave"]:
            self._noun = "schedules"
        elif event.HasField("queued"):
            self._step = "waiting in the queue"
        elif event.HasField("restarted"):
            self._step, self._suspect, self._inputs = "starting again", "", 0
        elif event.HasField("suspected"):
            self._suspect = event.suspected.text[:200]
        elif event.HasField("progress"):
            step, stats = event.progress.step, event.progress.stats
            self._step = phrase(events_pb2.Step, step) or self._step
            self._suspect = "" if step == events_pb2.STEP_SEARCHING else self._suspect
            self._inputs, self.seconds = stats.inputs, stats.seconds

    def __str__(self) -> str:
        counts = f": {self._inputs:,} {self._noun}, {self.seconds:.1f} s" if self._inputs else ""
        return harmless(f"{self._step}{counts}  {self._suspect}".rstrip())


@contextmanager
def progress_display() -> Iterator[Callable[[Event], None]]:
    """Shows one line that rewrites itself on a terminal. Elsewhere it logs a line now and then, if the run is long."""
    terminal, status = Terminal(sys.stderr), _Status()
    if not terminal.is_interactive:
        logged_at = 0.0

        def log(event: Event) -> None:
            nonlocal logged_at
            status.update(event)
            if news := events.headline(event):
                terminal.line(news)
            if status.seconds - logged_at >= _LOG_SECONDS:
                logged_at = status.seconds
                terminal.line(str(status))

        yield log
        return

    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("starting") as live:

        def redraw(event: Event) -> None:
            status.update(event)
            if news := events.headline(event):
                live.console.print(Text(harmless(news), style="dim"), soft_wrap=True)
            live.update(Text(str(status), no_wrap=True, overflow="ellipsis"))

        yield redraw
