"""Text and a spec, as the contract's messages take them."""

from counterexample.v1 import report_pb2 as pb
from counterexample_orchestrator.languages.javascript import libraries
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.nodes import uses_nested_lists
from counterexample_orchestrator.spec.spec import Spec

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
                name=parameter.name,
                type=text(domains.describe(parameter.domain)),
                source=_source(parameter.source),
                is_bigint=parameter.is_bigint,
            )
            for parameter in spec.parameters
        ],
        constraints=[
            pb.Constraint(
                expression=text(constraint.expression),
                source=_source(constraint.source),
                quote=text(constraint.quote),
                url=constraint.url,
                is_structural=constraint.is_structural,
                force=pb.Force.Value(f"FORCE_{constraint.force.upper()}"),
            )
            for constraint in spec.example_like.constraints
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
        exact_numbers=spec.comparison.exact_numbers,
        null_is_empty=spec.comparison.none_is_empty,
        has_checker=bool(spec.tools.checker or spec.statement.freedom.several_answers),
        is_interactive=spec.calling.is_interactive,
        arguments_are_built=_needs_the_site(spec),
        language=spec.solution.file.language,
        owner=spec.solution.function.owner,
        is_class=spec.calling.is_class,
        answer_in=spec.calling.answer_in,
        answer_is_prefix=spec.calling.answer_is_prefix,
        input_format=spec.calling.stdin.description if spec.calling.stdin else None,
        time_limit_seconds=spec.time_limit,
        memory_limit_bytes=spec.memory_limit_mib << 20,
    )


def _source(name: str) -> pb.Source.ValueType:
    return pb.Source.Value(f"SOURCE_{name.upper()}")


def _needs_the_site(spec: Spec) -> bool:
    """Whether the call works only with what our harness supplies in the site's place."""
    file = spec.solution.file
    has_library = file.runs_as_javascript and libraries.packages(file.text)
    return bool(spec.calling.marshalling or has_library) or uses_nested_lists(file.text)
