"""A spec and a failure as the contract's messages."""

from collections.abc import Sequence

from counterexample.v1 import report_pb2 as pb
from counterexample.values import to_message
from counterexample_orchestrator.execution.outcomes import Answer, Fault
from counterexample_orchestrator.jobs.attack.judge import Failure
from counterexample_orchestrator.search import order
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import CONTAINERS, Args, Value, layers

_LONG_ANSWER = 60
_LONGEST_TEXT = 20_000


def text(words: str) -> str:
    """Users' text may be of any length, and may hold lone surrogates, which a protobuf string cannot."""
    return (
        (words if len(words) <= _LONGEST_TEXT else f"{words[:_LONGEST_TEXT]}…")
        .encode(errors="backslashreplace")
        .decode()
    )


def spec_message(spec: Spec) -> pb.Spec:
    return pb.Spec(
        function=spec.solution.function.name,
        parameters=[
            pb.Parameter(
                name=each.name,
                type=text(domains.describe(each.domain)),
                source=_source(each.source),
                is_bigint=each.is_bigint,
            )
            for each in spec.parameters
        ],
        constraints=[
            pb.Constraint(
                expression=text(each.expression),
                source=_source(each.source),
                quote=text(each.quote),
                url=each.url,
                force=pb.Force.Value(f"FORCE_{each.force.upper()}"),
            )
            for each in spec.shaped.constraints
        ],
        not_understood=map(text, spec.statement.unread),
        sentences=[
            pb.Sentence(text=text(quote), reading=pb.Reading.Value(f"READING_{status.upper()}"))
            for quote, status in spec.statement.sentences.items()
        ],
        examples=len(spec.examples),
        tolerance=spec.comparison.tolerance,
        any_order=spec.comparison.any_order,
        any_case=spec.comparison.any_case,
        has_checker=bool(spec.tools.checker),
        is_interactive=spec.calling.is_interactive,
        language=spec.solution.file.language,
        owner=spec.solution.function.owner,
        is_class=spec.calling.is_class,
        answer_in=spec.calling.answer_in,
        answer_is_prefix=spec.calling.answer_is_prefix,
        input_format=spec.calling.stdin.description if spec.calling.stdin else None,
        time_limit_seconds=spec.time_limit,
        memory_limit_bytes=spec.memory_limit_mib << 20,
    )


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


def _source(name: str) -> pb.Source.ValueType:
    return pb.Source.Value(f"SOURCE_{name.upper()}")
