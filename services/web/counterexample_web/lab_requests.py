"""The requests that the Lab makes from uploaded files, and from a schedule search that has found a failure."""

import json
import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from counterexample.errors import InvalidInput
from counterexample.inputs.config import CONFIG
from counterexample.inputs.gathering import Selection
from counterexample.inputs.includes import SOURCE_ENDINGS
from counterexample.v1.concurrency_pb2 import Interleave
from counterexample.v1.orchestrator_pb2 import GetRunResponse, Project, Repair, StartRunRequest
from counterexample.v1.sandbox_pb2 import File

_HEADER_ENDINGS = (".h", ".hh", ".hpp", ".hxx", ".inc")
_LONGEST_FLAGS = 4000
_STDIN = "counterexample-stdin.txt"


def repair(name: str, files: Sequence[File]) -> StartRunRequest:
    """An upload has no virtualenv, so its rules get the Python packages that are installed beside this server."""
    from counterexample.inputs.site_packages import libraries_for

    selection = Selection(next((file.content for file in files if file.name == CONFIG), None))
    packages = libraries_for(Path(os.devnull), files, selection.commands, selection.is_excluded)
    libraries = [File(name=path, content=content) for path, content in packages]
    return StartRunRequest(repair=Repair(project=Project(name=name or "project", files=files, libraries=libraries)))


def schedule_search(
    files: Sequence[File], flags: str = "", stdin: str = "", accepted_races: str = ""
) -> StartRunRequest:
    try:
        words = shlex.split(flags[:_LONGEST_FLAGS])
    except ValueError as error:
        raise InvalidInput(f"the compiler's flags cannot be split into words: {str(error).lower()}") from None
    # The words of a command that does the same, in the folder that holds the files.
    named = [f"./{path}" if path.startswith("-") else path for path in _sources(files)]
    named += [f"--flag={shlex.quote(word)}" for word in words]
    job = Interleave(files=files, flags=words, named_as=named, accepted_races=accepted_races[:_LONGEST_FLAGS].split())
    if stdin:
        if any(file.name == _STDIN for file in files):
            raise InvalidInput(f"the input is saved as {_STDIN}, and the upload has a file of that name; rename that")
        job.stdin.CopyFrom(File(name=_STDIN, content=stdin.replace("\r\n", "\n").encode(errors="replace")))
        job.files.append(job.stdin)  # for the command and the gates, which read it from the folder
    return StartRunRequest(interleave=job, keep_request=True)


def replay(search: GetRunResponse) -> StartRunRequest:
    again = StartRunRequest(interleave=_failing_search(search), keep_request=True)
    again.interleave.replay = search.report.schedule_finding.replay
    return again


def repair_of_schedule(search: GetRunResponse) -> StartRunRequest:
    """A project's own config is used if it has gates. Otherwise they are those of the search, on the same sources."""
    job = _failing_search(search)
    files = {file.name: file for file in job.files}
    if CONFIG not in files or "concurrency" not in Selection(files[CONFIG].content).config:
        editable = [path for path in files if path.endswith((*SOURCE_ENDINGS, *_HEADER_ENDINGS))]
        config = f"editable = {_toml(editable)}\n\n[concurrency]\n"
        config += f"sources = {_toml(_sources(job.files))}\nflags = {_toml(job.flags)}\n"
        config += f"stdin = {json.dumps(job.stdin.name)}\naccept_races = {_toml(job.accepted_races)}\n"
        files[CONFIG] = File(name=CONFIG, content=config.encode())
    return repair(search.report.solution_name, list(files.values()))


def _failing_search(search: GetRunResponse) -> Interleave:
    if not (search.request.HasField("interleave") and search.report.HasField("schedule_finding")):
        raise InvalidInput("this needs a failing schedule, from a search that was started in the Lab")
    return search.request.interleave


def _sources(files: Sequence[File]) -> list[str]:
    return [file.name for file in files if file.name.endswith(SOURCE_ENDINGS)]


def _toml(texts: Sequence[str]) -> str:
    return json.dumps(list(texts), ensure_ascii=False)
