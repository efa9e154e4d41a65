"""The options that several commands share."""

import re
from typing import Annotated

import typer

from counterexample.client import read_file
from counterexample.v1.sandbox_pb2 import File

_LARGEST = 2**64 - 1
_HOST = r"(?:tls://)?(?:[\w.-]+|\[[0-9a-fA-F:]+\]):\d{1,5}"


def _address(text: str | None) -> str | None:
    if text is not None and not re.fullmatch(f"unix:.+|{_HOST}(?:,{_HOST})*", text):
        raise typer.BadParameter("give it as HOST:PORT, or tls://HOST:PORT")
    return text


Json = Annotated[bool, typer.Option("--json", help="Print one JSON object on stdout.")]
Server = Annotated[
    str | None,
    typer.Option(metavar="HOST:PORT", callback=_address, help="Use this orchestrator instead of starting one."),
]
Seed = Annotated[int, typer.Option(min=0, max=_LARGEST, metavar="N", help="The same seed gives the same result.")]
MaxSeconds = Annotated[float | None, typer.Option(metavar="SECONDS", help="How long to search. Default: 10.")]
MaxRuns = Annotated[int | None, typer.Option(min=1, max=_LARGEST, metavar="N", help="The most inputs to run.")]
NoModel = Annotated[bool, typer.Option("--no-model", help="Use no model, though one is configured.")]
NoFix = Annotated[bool, typer.Option("--no-fix", help="Have no model repair the solution.")]
Apply = Annotated[bool, typer.Option("--apply", help="Write a verified patch into your files.")]
MaxAttempts = Annotated[
    int | None, typer.Option(min=1, max=1000, metavar="N", help="Attempts at a repair. Default: 12, or 4 for a fix.")
]
ProjectFolder = Annotated[str, typer.Argument(metavar="DIR", help="A project, with its rules in counterexample.toml.")]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, or the start of it.")]
MaxModelCalls = Annotated[
    int | None, typer.Option(min=0, max=_LARGEST, metavar="N", help="A cap on model calls. Default: 20.")
]
MaxUsd = Annotated[float | None, typer.Option(min=0, metavar="USD", help="A cap on this run's spending. Default: 1.")]
MaxWallSeconds = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="A cap on the whole run, waiting for models included.")
]
Record = Annotated[str | None, typer.Option(metavar="FILE", help="Add the model's replies to this recording.")]
Export = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FILE",
        help="Write the counterexample as a test (.py, .js), as input (.txt), or with its answer (.in). Repeatable.",
    ),
]
Replay = Annotated[str | None, typer.Option(metavar="FILE", help="Serve this recording in place of a model.")]
TrustMyCode = Annotated[
    bool, typer.Option("--trust-my-code", help="Run even where only time and memory can be limited, as on macOS.")
]


def read_if_named(path: str | None) -> File | None:
    return None if path is None else read_file(path)
