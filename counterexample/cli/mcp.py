"""`counterexample mcp`."""

import os
import signal
from contextlib import closing
from typing import Annotated

import typer

from counterexample.cli import consent, options, running
from counterexample.v1.orchestrator_pb2 import StartRunRequest


def mcp(
    root: Annotated[
        list[str] | None,
        typer.Option(metavar="DIR", help="Where tools may read; paths start at the first. Default: here. Repeatable."),
    ] = None,
    server: options.Server = None,
    no_model: options.NoModel = False,
    max_model_calls: options.MaxModelCalls = None,
    max_usd: options.MaxUsd = None,
    trust_my_code: options.TrustMyCode = False,
) -> None:
    """Offer attack, review, interleave and verify to a coding agent, over MCP on stdin and stdout."""
    from counterexample.integrations.mcp.files import Roots
    from counterexample.integrations.mcp.runner import Runner
    from counterexample.integrations.mcp.server import create_server
    from counterexample.integrations.mcp.tools import Tools

    folders = root or ["."]
    roots = Roots(folders)
    os.chdir(folders[0])
    terms = StartRunRequest(
        budget=running.budget(model_calls=max_model_calls, usd=max_usd),
        no_model=no_model,
        trust_code=trust_my_code or (not server and consent.is_remembered()),
    )
    # The SDK's reader of stdin cannot be interrupted. The services end with this process, however it ends.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with closing(Runner(server, terms)) as runner:
        create_server(Tools(runner, roots)).run()
