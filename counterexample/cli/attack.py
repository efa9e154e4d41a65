"""`counterexample attack`."""

import sys
from typing import Annotated

import typer

from counterexample import money
from counterexample.cli import consent, options, recording
from counterexample.cli.connection import Connection
from counterexample.cli.following import follow, present
from counterexample.cli.terminal import Terminal
from counterexample.client import read_file
from counterexample.errors import InvalidInput, NeedsConsent, Overloaded, Unavailable
from counterexample.v1 import report_pb2
from counterexample.v1.orchestrator_pb2 import Attack, Budget, StartRunRequest


def attack(
    context: typer.Context,
    solution: Annotated[str, typer.Argument(metavar="SOLUTION", help="A Python or JavaScript file.")],
    reference: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A solution that you trust, however slow. Default: a model writes one."),
    ] = None,
    problem: Annotated[
        str | None, typer.Option(metavar="FILE", help="The statement: examples and constraints.")
    ] = None,
    function: Annotated[str, typer.Option(metavar="NAME", help="The function to attack, if that is in doubt.")] = "",
    spec: Annotated[
        str | None, typer.Option(metavar="FILE", help="Types, constraints and examples, as TOML or JSON.")
    ] = None,
    require: Annotated[
        list[str] | None,
        typer.Option(metavar="EXPR", help="A condition on inputs, such as '0 <= k < len(a)'. Repeatable."),
    ] = None,
    time_limit: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="CPU time for one call. Default: 2.")
    ] = None,
    memory_limit: Annotated[int | None, typer.Option(metavar="MIB", min=64, max=16384, help="Default: 256.")] = None,
    skip_examples: Annotated[
        bool, typer.Option("--skip-examples", help="Learn the inputs' shape from the examples, but do not run them.")
    ] = False,
    seed: options.Seed = 0,
    max_seconds: options.MaxSeconds = None,
    max_runs: options.MaxRuns = None,
    as_json: options.Json = False,
    server: options.Server = None,
    trust_my_code: options.TrustMyCode = False,
    no_model: options.NoModel = False,
    no_fix: options.NoFix = False,
    max_model_calls: options.MaxModelCalls = None,
    max_usd: options.MaxUsd = None,
    max_wall_seconds: options.MaxWallSeconds = None,
    research: Annotated[
        bool | None, typer.Option("--research/--no-research", help="Look up the problem, and calls with known traps.")
    ] = None,
    no_model_generators: Annotated[
        bool, typer.Option("--no-model-generators", help="Have no model design inputs.")
    ] = False,
    record: options.Record = None,
    replay: options.Replay = None,
    print_oracle_prompt: Annotated[
        bool, typer.Option("--print-oracle-prompt", help="Print a prompt that asks any chat for a reference, and stop.")
    ] = False,
) -> int:
    """Look for a small input on which SOLUTION fails."""
    request = StartRunRequest(
        attack=Attack(
            solution=read_file(solution),
            reference=None if reference is None else read_file(reference),
            problem=None if problem is None else read_file(problem),
            spec=None if spec is None else read_file(spec),
            function=options.as_text(function),
            requirements=map(options.as_text, require or ()),
            time_limit_seconds=time_limit,
            memory_limit_mib=memory_limit,
            skip_examples=skip_examples,
            research=research,
            skip_model_generators=no_model_generators,
        ),
        seed=seed,
        budget=Budget(
            max_seconds=max_seconds,
            max_runs=max_runs,
            max_model_calls=max_model_calls,
            max_nano_usd=None if max_usd is None else money.cap(str(max_usd), "--max-usd"),
            max_wall_seconds=max_wall_seconds,
        ),
        no_model=no_model,
        replay=None if replay is None else read_file(replay),
        # Consent was given for this machine, not for someone's server.
        trust_code=trust_my_code or (not server and consent.is_remembered()),
    )
    if print_oracle_prompt:
        Terminal(sys.stdout).text(context.obj.client(server).oracle_prompt(request.attack))
        return 0
    recording.check(record)
    try:
        report = _run(context.obj, server, request)
    except (Unavailable, Overloaded) as error:
        verdict, state = report_pb2.VERDICT_INCONCLUSIVE, report_pb2.RUN_STATE_FAILED
        report = report_pb2.Report(verdict=verdict, state=state, explanation=str(error), seed=seed)
    if report.state == report_pb2.RUN_STATE_REFUSED:
        raise InvalidInput(report.explanation)
    code = present(report, Terminal(sys.stdout), as_json)
    if record and report.run_id:
        recording.save(record, context.obj.client(server), report.run_id)
    return code


def _run(connection: Connection, server: str | None, request: StartRunRequest) -> report_pb2.Report:
    client = connection.client(server)
    try:
        return follow(client, client.start(request), cancel_on_interrupt=True)
    except NeedsConsent:
        if server or not consent.ask():
            raise
    request.trust_code = True
    return follow(client, client.start(request), cancel_on_interrupt=True)
