"""`counterexample repair`."""

import sys
from pathlib import Path

import typer

from counterexample.cli import options, recording, running
from counterexample.inputs.projects import read_project, write_changes
from counterexample.report.terminal import Terminal
from counterexample.v1.orchestrator_pb2 import Repair, StartRunRequest
from counterexample.v1.report_pb2 import Report


def repair(
    context: typer.Context,
    folder: options.ProjectFolder,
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
        repair=Repair(project=read_project(folder)),
        seed=seed,
        budget=running.budget(max_seconds, max_runs, max_model_calls, max_usd, max_wall_seconds, max_attempts),
        no_model=no_model,
        replay=options.read_if_named(replay),
        trust_code=trust_my_code,
    )
    recording.check(record)
    report = running.run(context.obj, server, request)
    running.present(report, as_json, will_apply=apply)
    code = running.finish(context.obj, server, report, record)
    if apply:
        apply_patch(report, Path(folder), {file.name: file.content for file in request.repair.project.files})
    return code


def apply_patch(report: Report, root: Path, sent: dict[str, bytes]) -> None:
    if report.repair.verified and report.repair.changes:
        write_changes(root, sent, report.repair.changes)
        Terminal(sys.stderr).line(f"Applied to {', '.join(change.path for change in report.repair.changes)}.")
    else:
        Terminal(sys.stderr).line(
            f"Nothing was applied: there is no {'' if report.repair.verified else 'verified '}patch."
        )
