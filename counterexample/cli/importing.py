"""What `--problem` names, or what lies beside a solution, as a problem."""

import json
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from counterexample.errors import InvalidInput
from counterexample.integrations.problems import locating, samples
from counterexample.integrations.problems.locating import Located
from counterexample.report.terminal import Terminal
from counterexample.text_files import as_text, replace_file
from counterexample.v1.report_pb2 import Report

if TYPE_CHECKING:
    from counterexample.integrations.problems.parts import Problem

_COMPANION = re.compile(r"companion(?::[0-9]{1,5})?")


def is_url(source: str) -> bool:
    return bool(re.match(r"https?://", source, re.I))


def is_companion(source: str) -> bool:
    return bool(_COMPANION.fullmatch(source)) and not Path(source).exists()


def load(source: str, solution: str | None = None) -> Located:
    """Says on stderr what it found, unless that is one statement."""
    if is_url(source):
        from counterexample.integrations.problems import sites

        located = Located(sites.fetch(as_text(source)))
    elif is_companion(source):
        return _from_companion(source.partition(":")[2], Path(solution) if solution else None)
    else:
        located = locating.at(Path(source))
    located.problem.attack.package.source = as_text(source)
    if located.problem.kind != "a file":
        _announce(f"Using {as_text(source)}", located.problem)
    return located


def discover(solution: str, *, is_stated: bool = False) -> Located | None:
    """`is_stated` says that a site has given the statement, so that a reference with no samples is of use too."""
    try:
        located = locating.beside(Path(solution), needs_samples=not is_stated)
    except InvalidInput as error:
        raise InvalidInput(
            f"{error}. That is among the files beside the solution; --no-import leaves them alone"
        ) from None
    if located:
        _announce(f"Found beside {as_text(solution)}", located.problem)
        if located.problem.url and not (is_stated or located.problem.attack.HasField("problem")):
            _say(f"It has no statement, so no bounds are known. To fetch them: --problem {located.problem.url}")
    return located


def check_saving(located: Located | None) -> Located:
    from counterexample.integrations.problems import saving

    saving.check(located)
    assert located
    return located


def save_sample(located: Located, report: Report) -> None:
    """Whatever happens here, the exit code stays that of the run."""
    from counterexample.integrations.problems import saving

    try:
        _say(
            saving.save(located, report.finding)
            if report.HasField("finding")
            else "There is no counterexample to save."
        )
    except InvalidInput as error:
        Terminal(sys.stderr).error(str(error))


def _from_companion(port: str, solution: Path | None) -> Located:
    """The post has no statement, so that is fetched. Both are kept beside the solution, for the next attack."""
    from counterexample.integrations.problems import companion, sites

    if port and int(port) > 65535:
        raise InvalidInput(f"{port} is not a port")
    record = companion.receive(
        int(port or companion.USUAL_PORT),
        lambda bound: _say(
            f"Listening on 127.0.0.1:{bound}. Press Competitive Companion's button on the problem's page."
        ),
    )
    try:
        record["statement"] = sites.fetch(str(record.get("url"))).attack.problem.content.decode(errors="replace")
    except InvalidInput as error:
        _say(f"Going on with the samples alone: {error}.")
    content = json.dumps(record).encode()
    problem = samples.from_record("the post", content)
    _announce("Received", problem)
    if not solution:
        return Located(problem)
    path = solution.with_suffix(locating.RECORD_ENDING)
    try:
        replace_file(path, content)
    except OSError as error:
        raise InvalidInput(f"cannot write {as_text(str(path))}: {error.strerror}") from None
    problem.attack.package.source = as_text(str(path))
    return Located(problem)


def _announce(lead: str, problem: "Problem") -> None:
    _say(f"{lead}: {problem.summary}.")
    for note in problem.notes:
        Terminal(sys.stderr).line(("Note: ", "yellow"), note)


def _say(sentence: str) -> None:
    Terminal(sys.stderr).line(sentence)
