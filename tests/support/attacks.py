"""Attacks through the real orchestrator and the real jail, with results as --json prints them."""

from functools import partial
from pathlib import Path
from textwrap import dedent

from counterexample.errors import InvalidInput
from counterexample.report import json_report
from counterexample.v1 import report_pb2
from counterexample.v1.orchestrator_pb2 import Attack, Budget, StartRunRequest
from counterexample.v1.sandbox_pb2 import File

ROOT = Path(__file__).resolve().parents[2]
COINS = ROOT / "examples" / "coin_change"


class Source(str):
    """Marks a source with its file's ending. A plain string is Python."""

    def __new__(cls, ending, text):
        source = super().__new__(cls, text)
        source.ending = ending
        return source


JavaScript, TypeScript, Cpp, Java = (partial(Source, ending) for ending in ("js", "ts", "cpp", "java"))


def source_file(stem, source):
    ending = getattr(source, "ending", "py")
    return File(name=f"{stem}.{ending}", content=dedent(source).lstrip("\n").encode())


def request(solution, reference=None, problem=None, *, spec=None, require=(), seed=0, runs=600, seconds=60, **job):
    """The budget is a count, so that a busy machine changes no result."""
    caps = {name: job.pop(name) for name in list(job) if name in Budget.DESCRIPTOR.fields_by_name}
    terms = {name: job.pop(name) for name in ("no_model", "replay") if name in job}
    job = {"no_fix": True, "afresh": True, "skip_mutation": True} | job
    attack = Attack(
        solution=source_file("solution", solution),
        reference=reference and source_file("reference", reference),
        problem=problem and File(name="problem.md", content=dedent(problem).encode()),
        spec=spec and File(name="spec.toml", content=dedent(spec).encode()),
        requirements=require,
        **job,
    )
    budget = Budget(max_runs=runs, max_seconds=seconds, **caps)
    return StartRunRequest(attack=attack, seed=seed, budget=budget, trust_code=True, **terms)


class Attacker:
    def __init__(self, client):
        self._client = client

    def __call__(self, *files, **options):
        report = self._client.run(request(*files, **options))
        if report.state == report_pb2.RUN_STATE_REFUSED:
            raise InvalidInput(report.explanation)
        return json_report.as_json(report)

    def finding(self, *files, runs=20_000, **options):
        result = self(*files, runs=runs, **options)
        assert result["verdict"] == "counterexample", _gist(result)
        return result["counterexample"]

    def survives(self, *files, **options):
        result = self(*files, **options)
        assert result["verdict"] == "survived", _gist(result)
        return result


def _gist(result):
    return repr({name: result[name] for name in ("verdict", "counterexample", "explanation", "notes", "stats")})[:3000]
