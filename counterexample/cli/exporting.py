"""`--export`. Whatever happens here after a run, the exit code stays that of the run."""

import sys
from collections.abc import Sequence

from counterexample.errors import InvalidInput
from counterexample.report.terminal import Terminal
from counterexample.v1.report_pb2 import Report


def check(names: Sequence[str] | None, solution: str | None, *, is_interactive: bool = False) -> None:
    """Refuses a file that could not be exported, before anything is spent."""
    if names:
        from counterexample.integrations.export import files

        files.check(names, solution, is_interactive=is_interactive)


def save(names: Sequence[str] | None, report: Report) -> None:
    if not names:
        return
    from counterexample.integrations.export import files

    terminal = Terminal(sys.stderr)
    if not report.HasField("finding"):
        terminal.line("There is no counterexample, so nothing was exported.")
        return
    for name in dict.fromkeys(names):
        try:
            for line in files.write(name, report):
                terminal.line(line)
        except InvalidInput as error:
            terminal.line(("error: ", "bold red"), f"{error}. Retry: counterexample show {report.run_id} --export FILE")
