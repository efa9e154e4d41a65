"""A failure as the contract's Finding."""

from collections.abc import Sequence

from counterexample.v1 import report_pb2 as pb
from counterexample.values import to_message
from counterexample_orchestrator.engine.programs.judge import Failure
from counterexample_orchestrator.execution.outcomes import Answer, Fault
from counterexample_orchestrator.reporting.messages import text
from counterexample_orchestrator.search import order
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import CONTAINERS, Args, Value, layers

_LONG_ANSWER = 60


def finding_message(spec: Spec, failure: Failure, line_text: str, earlier: Sequence[Args]) -> pb.Finding:
    actual, expected = failure.actual, failure.expected
    kind = "timeout" if isinstance(actual, Fault) and actual.is_standstill else failure.kind
    finding = pb.Finding(
        kind=pb.FailureKind.Value(f"FAILURE_KIND_{kind.upper()}"),
        call=_call(spec, failure.args),
        expected=_answer(spec, expected.value) if expected else None,
        expected_value=to_message(expected.value) if expected and _is_data(expected.value) else None,
        actual=_answer(spec, actual.value) if isinstance(actual, Answer) else text(str(actual)),
        transcript="" if isinstance(actual, Answer) else text(actual.transcript),
        line=0 if isinstance(actual, Answer) else actual.line,
        line_text=text(line_text),
        earlier_calls=[_call(spec, args) for args in earlier],
    )
    is_cut = any(len(each) > _LONG_ANSWER or "…" in each for each in (finding.expected, finding.actual))
    if (
        expected
        and isinstance(actual, Answer)
        and (is_cut or order.size([expected.value, actual.value]) > _LONG_ANSWER)
    ):
        finding.difference = text(
            spec.comparison.first_difference(expected.value, actual.value, spec.solution.file.language)
        )
    return finding


def _call(spec: Spec, args: Args) -> pb.Call:
    stdin = spec.calling.stdin.render(args).encode(errors="replace").decode() if spec.calling.stdin else None
    return pb.Call(text=text(spec.call_text(args)), args=map(to_message, args), stdin=stdin)


def _answer(spec: Spec, value: Value) -> str:
    if spec.calling.stdin and isinstance(value, str):
        return text(value.strip())
    return text(spec.value_text([] if spec.comparison.none_is_empty and value is None else value))


def _is_data(value: Value) -> bool:
    return all(isinstance(each, (int, float, *CONTAINERS)) or each is None for layer in layers(value) for each in layer)
