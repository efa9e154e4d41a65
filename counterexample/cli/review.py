"""`counterexample review`."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from counterexample.cli import options, recording, running
from counterexample.errors import InvalidInput
from counterexample.report import json_report, markdown, sarif
from counterexample.report.terminal import Terminal
from counterexample.text_files import as_text
from counterexample.v1.orchestrator_pb2 import StartRunRequest
from counterexample.v1.report_pb2 import Report


class Format(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"
    sarif = "sarif"


def _patterns(meaning: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="PATH[:FUNCTION]", help=f"{meaning} Repeatable.")
    return option


def review(
    context: typer.Context,
    base: Annotated[
        str, typer.Option(metavar="REF", help="Review what has changed since this branch or commit.")
    ] = "HEAD",
    head: Annotated[str | None, typer.Option(metavar="REF", help="Review this commit, not the working tree.")] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Review what is staged, not the working tree.")] = False,
    only: Annotated[list[str] | None, _patterns("Review only these.")] = None,
    accept: Annotated[list[str] | None, _patterns("These changes are meant.")] = None,
    config_from_base: Annotated[
        bool, typer.Option("--config-from-base", help="Read counterexample.toml from the base, not from the change.")
    ] = False,
    form: Annotated[Format | None, typer.Option("--format", help="Default: text.")] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write --format here, and print the text as usual.")
    ] = None,
    no_fix: Annotated[bool, typer.Option("--no-fix", help="Have no model repair a function.")] = False,
    seed: options.Seed = 0,
    max_seconds: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="For all the searches. Default: 2 a function, at least 15.")
    ] = None,
    max_runs: Annotated[
        int | None, typer.Option(min=1, max=2**63, metavar="N", help="Inputs for each function. Default: 10,000.")
    ] = None,
    max_attempts: options.MaxAttempts = None,
    max_model_calls: options.MaxModelCalls = None,
    max_usd: options.MaxUsd = None,
    max_wall_seconds: options.MaxWallSeconds = None,
    no_model: options.NoModel = False,
    record: options.Record = None,
    replay: options.Replay = None,
    as_json: options.Json = False,
    server: options.Server = None,
    trust_my_code: options.TrustMyCode = False,
) -> int:
    """Attack the functions that have changed in this git repository, with their old versions as oracles."""
    from counterexample.inputs.changes import from_repository

    if as_json and form not in (None, Format.json):
        raise InvalidInput(f"pass only one of --json and --format {form}")
    form = Format.json if as_json else form or Format.text
    if output and form is Format.text:
        raise InvalidInput("--output needs --format json, markdown or sarif")
    if output and (output.is_dir() or not output.parent.is_dir()):
        raise InvalidInput(f"cannot write {output}: it is a folder, or its folder does not exist")
    job = from_repository(".", base, head=head, staged=staged, config_from_base=config_from_base)
    job.only.extend(map(as_text, only or ()))
    job.accept.extend(map(as_text, accept or ()))
    job.no_fix = no_fix
    request = StartRunRequest(
        review=job,
        seed=seed,
        budget=running.budget(max_seconds, max_runs, max_model_calls, max_usd, max_wall_seconds, max_attempts),
        no_model=no_model,
        replay=options.read_if_named(replay),
        trust_code=trust_my_code,
    )
    recording.check(record)
    report = running.run(context.obj, server, request)
    if not report.repeat_arguments:  # the run never began
        report.repeat_arguments.extend(["review", "--base", job.base, *job.chosen_by])
    _write(report, form, output)
    return running.finish(context.obj, server, report, record)


def _write(report: Report, form: Format, output: Path | None) -> None:
    if output or form is Format.text:
        running.present(report, is_json=False)
    if form is Format.text:
        return
    if form is Format.markdown:
        text = markdown.as_markdown(report)
    else:
        text = json.dumps((sarif.as_sarif if form is Format.sarif else json_report.as_json)(report)) + "\n"
    if not output:
        Terminal(sys.stdout).exact(text)
        return
    try:
        output.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InvalidInput(f"cannot write {output}: {error.strerror}") from None
