"""A pass's strength and a timeout's growth, as --json prints them."""

from typing import Any

from counterexample.v1 import strength_pb2 as pb
from counterexample.v1.report_pb2 import Report


def fields(report: Report) -> dict[str, Any]:
    return {
        "strength": _strength(report.strength) if report.HasField("strength") else None,
        "growth": _growth(report.growth) if report.HasField("growth") else None,
    }


def _strength(strength: pb.Strength) -> dict[str, Any]:
    exhausted = {"range": strength.exhausted_range, "inputs": strength.exhausted_inputs}
    return {
        "coverage": _coverage(strength.coverage) if strength.HasField("coverage") else None,
        "largest": {"size": strength.largest_size or None, "call": strength.largest_call or None},
        "unreached": [
            {"quantity": size.quantity, "stated": int(size.stated), "reached": int(size.reached)}
            for size in strength.unreached
        ],
        "exhaustive": exhausted if strength.exhausted_range else None,
        "mutation": _mutation(strength.mutation) if strength.HasField("mutation") else None,
        "caveats": list(strength.caveats),
    }


def _coverage(coverage: pb.Coverage) -> dict[str, Any]:
    return {
        "branches": coverage.branches,
        "branches_taken": coverage.branches_taken,
        "never_reached": [{"line": each.line, "text": each.text} for each in coverage.never_reached],
        "one_sided": [{"line": each.line, "text": each.text, "remark": each.remark} for each in coverage.one_sided],
    }


def _mutation(mutation: pb.Mutation) -> dict[str, Any]:
    survivors = [{"line": each.line, "before": each.before, "after": each.after} for each in mutation.survivors]
    return {"mutants": mutation.mutants, "caught": mutation.caught, "survivors": survivors}


def _growth(growth: pb.Growth) -> dict[str, Any]:
    measurements = [
        {"size": each.size, "seconds": round(each.seconds, 4), "stopped": each.was_stopped}
        for each in growth.measurements
    ]
    return {"summary": growth.summary, "size_of": growth.size_of, "measurements": measurements}
