"""A report as the object that --json prints."""

import math
import shlex
from typing import Any

from counterexample.cli import repair_json, strength_json
from counterexample.money import DOLLAR
from counterexample.report.words import word
from counterexample.v1 import models_pb2, sandbox_pb2
from counterexample.v1 import report_pb2 as pb
from counterexample.values import from_message

_LONGEST_INTEGER = 4300  # Python's own json module reads no more digits than this


def document(report: pb.Report) -> dict[str, Any]:
    stats = report.stats
    return {
        "verdict": word(pb.Verdict, report.verdict) or None,
        "counterexample": _finding(report.finding) if report.HasField("finding") else None,
        "suspect": _suspect(report.suspect) if report.HasField("suspect") else None,
        "answers_checked": report.answers_checked,
        "explanation": report.explanation or None,
        "root_cause": report.root_cause or None,
        **repair_json.fields(report),
        **strength_json.fields(report),
        "notes": list(report.notes),
        "suggestions": list(report.suggestions),
        "replayed": any(each.HasField("replayed") for each in report.model_calls),
        "model_calls": [_model_call(each) for each in report.model_calls],
        "proposals": {each.step: each.source for each in report.proposals},
        "facts": [{"claim": each.claim, "url": each.url, "quote": each.quote} for each in report.facts],
        "stats": {
            "inputs": stats.inputs,
            "seconds": round(stats.seconds, 4),
            **spending(stats.spending),
            "families": {each.family: each.inputs for each in stats.families},
            "found_by": stats.found_by or None,
            "answers_compared": stats.answers_compared,
            "oracle_silent": stats.oracle_silent,
        },
        "stop_reason": word(pb.StopReason, report.stop_reason) or None,
        "spec": _spec(report.spec) if report.HasField("spec") else None,
        "isolation": isolation(report.isolation) if report.HasField("isolation") else None,
        "run": report.run_id or None,
        "state": word(pb.RunState, report.state),
        "seed": report.seed,
        "repeat": shlex.join(["counterexample", *report.repeat_arguments]) if report.repeat_arguments else None,
    }


def isolation(message: sandbox_pb2.Isolation) -> dict[str, Any]:
    return {
        "tier": word(sandbox_pb2.Tier, message.tier),
        "layers": [{"name": each.name, "active": each.active, "detail": each.detail} for each in message.layers],
        "gaps": list(message.gaps),
    }


def spending(spent: models_pb2.Spending) -> dict[str, Any]:
    return {
        "usd": spent.nano_usd / DOLLAR,
        "nano_usd": spent.nano_usd,
        "unknown_nano_usd": spent.unknown_nano_usd,
        "reserved_nano_usd": spent.reserved_nano_usd,
    }


def _model_call(call: models_pb2.ModelCall) -> dict[str, Any]:
    names = ("step", "attempt", "model", "tier", "reason", "input_tokens", "cached_tokens", "output_tokens")
    replayed = {"origin": call.replayed.origin, "prompt_changed": call.replayed.prompt_changed}
    return {name: getattr(call, name) for name in (*names, "reasoning_tokens", "nano_usd", "cost_is_unknown")} | {
        "usd": call.nano_usd / DOLLAR,
        "seconds": round(call.seconds, 3),
        "outcome": word(models_pb2.CallOutcome, call.outcome),
        "error": call.error or None,
        "was_kept": call.was_kept,
        "made_in_run": call.made_in_run or None,
        "replayed": replayed if call.HasField("replayed") else None,
    }


def _finding(finding: pb.Finding) -> dict[str, Any]:
    fields = {
        "kind": word(pb.FailureKind, finding.kind),
        **_call(finding.call),
        "expected": finding.expected if finding.HasField("expected") else None,
        "actual": finding.actual,
    }
    optional = {
        "line": finding.line,
        "difference": finding.difference,
        "transcript": finding.transcript,
        "earlier_calls": [_call(each) for each in finding.earlier_calls],
    }
    return fields | {name: value for name, value in optional.items() if value}


def _suspect(suspect: pb.Suspect) -> dict[str, Any]:
    return _finding(suspect.finding) | {"reason": suspect.reason, "sentences": list(suspect.sentences)}


def _call(call: pb.Call) -> dict[str, Any]:
    if call.HasField("stdin"):
        return {"call": call.text, "stdin": call.stdin}
    return {"call": call.text, "args": [_plain(each) for each in call.args]}


def _plain(message: pb.Value) -> Any:
    """As near as JSON comes: tuples and sets as lists, a map with other keys than strings as a list of pairs."""
    match kind := message.WhichOneof("kind"):
        case "list" | "tuple" | "set":
            return [_plain(each) for each in getattr(message, kind).items]
        case "map":
            entries = [
                [_plain(key), _plain(each)] for key, each in zip(message.map.keys, message.map.values, strict=True)
            ]
            return dict(entries) if all(isinstance(key, str) for key, _ in entries) else entries
        case "real" if not math.isfinite(message.real):
            return str(message.real)
        case "integer" if len(message.integer) > _LONGEST_INTEGER:
            return message.integer
    return from_message(message)


def _spec(spec: pb.Spec) -> dict[str, Any]:
    return {
        "function": spec.function,
        **({"input_format": spec.input_format} if spec.HasField("input_format") else {}),
        "parameters": [
            {"name": each.name, "type": each.type, "source": word(pb.Source, each.source)} for each in spec.parameters
        ],
        "constraints": [
            {
                "expression": each.expression,
                "source": word(pb.Source, each.source),
                "quote": each.quote or None,
                "force": word(pb.Force, each.force),
                **({"url": each.url} if each.url else {}),
            }
            for each in spec.constraints
        ],
        "not_understood": list(spec.not_understood),
        "sentences": [{"text": one.text, "reading": word(pb.Reading, one.reading)} for one in spec.sentences],
        "examples": spec.examples,
        "tolerance": spec.tolerance,
        "any_order": spec.any_order,
        "time_limit_seconds": spec.time_limit_seconds,
        "memory_limit_mib": spec.memory_limit_bytes >> 20,
    }
