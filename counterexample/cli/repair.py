"""`counterexample repair`, `verify` and `resume`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from counterexample.cli import options, recording, running
from counterexample.client import read_file
from counterexample.report.terminal import Terminal
from counterexample.v1.orchestrator_pb2 import Project, Repair, StartRunRequest, Verify
from counterexample.v1.report_pb2 import Report

Folder = Annotated[str, typer.Argument(metavar="DIR", help="A project, with its rules in counterexample.toml.")]


def repair(
    context: typer.Context,
    folder: Folder,
    apply: options.Apply = False,
    seed: options.Seed = 0,
    max_attempts: options.MaxAttempts = None,
    max_seconds: options.MaxSeconds = None,
    max_runs: options.MaxRuns = None,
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
    """Make a project's rules pass, without breaking those that do. With --no-model, say what to work on next."""
    request = StartRunRequest(
        repair=Repair(project=read_folder(folder)),
        seed=seed,
        budget=running.budget(max_seconds, max_runs, max_model_calls, max_usd, max_wall_seconds, max_attempts),
        no_model=no_model,
        replay=None if replay is None else read_file(replay),
        trust_code=trust_my_code,
    )
    recording.check(record)
    report = running.run(context.obj, server, request)
    code = running.finish(context.obj, server, report, as_json, record)
    if apply:
        apply_patch(report, Path(folder), {each.name: each.content for each in request.repair.project.files})
    return code


def verify(
    context: typer.Context,
    folder: Folder,
    patch: Annotated[
        str | None, typer.Option(metavar="FILE", help="A unified diff, with paths from DIR. Default: none.")
    ] = None,
    seed: options.Seed = 0,
    max_seconds: options.MaxSeconds = None,
    max_runs: options.MaxRuns = None,
    max_model_calls: options.MaxModelCalls = None,
    max_usd: options.MaxUsd = None,
    max_wall_seconds: options.MaxWallSeconds = None,
    no_model: options.NoModel = False,
    as_json: options.Json = False,
    server: options.Server = None,
    trust_my_code: options.TrustMyCode = False,
) -> int:
    """Run a project's rules on a patch from anywhere. No model is used, and no file is changed."""
    request = StartRunRequest(
        verify=Verify(project=read_folder(folder), patch=None if patch is None else read_file(patch)),
        seed=seed,
        budget=running.budget(max_seconds, max_runs, max_model_calls, max_usd, max_wall_seconds, None),
        trust_code=trust_my_code,
    )
    return running.finish(context.obj, server, running.run(context.obj, server, request), as_json, None)


def resume(
    context: typer.Context,
    run: options.RunId,
    legal: Annotated[
        bool, typer.Option("--legal", help="The suspect's input is legal, so make it a counterexample.")
    ] = False,
    require: Annotated[
        list[str] | None, typer.Option(metavar="EXPR", help="A rule that the suspect breaks. Repeatable.")
    ] = None,
    max_attempts: options.MaxAttempts = None,
    max_model_calls: options.MaxModelCalls = None,
    max_usd: options.MaxUsd = None,
    max_wall_seconds: options.MaxWallSeconds = None,
    record: options.Record = None,
    as_json: options.Json = False,
    server: options.Server = None,
) -> int:
    """Settle a suspect, or carry on a run that was killed or cancelled. No call of a model is repeated."""
    budget = running.budget(None, None, max_model_calls, max_usd, max_wall_seconds, max_attempts)
    recording.check(record)
    run_id, rules = options.as_text(run), list(map(options.as_text, require or ()))
    report = running.report_of(
        context.obj, server, lambda client: client.resume(run_id, budget, is_legal=legal, requirements=rules)
    )
    return running.finish(context.obj, server, report, as_json, record)


def read_folder(folder: str) -> Project:
    from counterexample.inputs.projects import read_project  # importlib.metadata would slow every command's start

    return read_project(folder)


def apply_patch(report: Report, root: Path, sent: dict[str, bytes]) -> None:
    from counterexample.inputs.projects import write_changes

    if report.repair.verified and report.repair.changes:
        write_changes(root, sent, report.repair.changes)
        Terminal(sys.stderr).line(f"Applied to {', '.join(each.path for each in report.repair.changes)}.")
    else:
        Terminal(sys.stderr).line(
            f"Nothing was applied: there is no {'' if report.repair.verified else 'verified '}patch."
        )
