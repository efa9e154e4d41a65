"""`counterexample resume`."""

from typing import Annotated

import typer

from counterexample.cli import options, recording, running
from counterexample.text_files import as_text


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
    budget = running.budget(
        model_calls=max_model_calls, usd=max_usd, wall_seconds=max_wall_seconds, attempts=max_attempts
    )
    recording.check(record)
    run_id, rules = as_text(run), list(map(as_text, require or ()))
    report = running.report_of(
        context.obj, server, lambda client: client.resume(run_id, budget, is_legal=legal, requirements=rules)
    )
    running.present(report, as_json)
    return running.finish(context.obj, server, report, record)
