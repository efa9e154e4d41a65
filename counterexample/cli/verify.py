"""`counterexample verify`."""

from typing import Annotated

import typer

from counterexample.cli import options, running
from counterexample.inputs.projects import read_project
from counterexample.v1.orchestrator_pb2 import StartRunRequest, Verify


def verify(
    context: typer.Context,
    folder: options.ProjectFolder,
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
        verify=Verify(project=read_project(folder), patch=options.read_if_named(patch)),
        seed=seed,
        budget=running.budget(max_seconds, max_runs, max_model_calls, max_usd, max_wall_seconds),
        trust_code=trust_my_code,
    )
    report = running.run(context.obj, server, request)
    running.present(report, as_json)
    return running.finish(context.obj, server, report)
