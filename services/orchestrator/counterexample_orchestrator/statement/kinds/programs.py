"""A program on stdin and stdout: the parameters are the variables of its input."""

from collections.abc import Sequence
from functools import partial

from counterexample.errors import InvalidInput
from counterexample.remedies import Remedy
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.calling import Calling
from counterexample_orchestrator.spec.constraints import Constraint, Force, Source
from counterexample_orchestrator.spec.example import UNSTATED, Example
from counterexample_orchestrator.spec.package import Package
from counterexample_orchestrator.spec.spec import Parameter
from counterexample_orchestrator.spec.values import Args
from counterexample_orchestrator.statement.partial_spec import Material, Outline
from counterexample_orchestrator.statement.stdin import inference, language, samples, statement_hints, structure
from counterexample_orchestrator.statement.stdin.formats import Format, RawFormat
from counterexample_orchestrator.statement.stdin.sample_invariants import SampleInvariants
from counterexample_orchestrator.statement.stdin.samples import Sample
from counterexample_orchestrator.statement.stdin.scope import Scope
from counterexample_orchestrator.statement.text.reader import Names

_LONGEST_WRITTEN_BACK = 20_000
_HOW_TO_GIVE = f"Give it {Remedy.WRITE_THE_FORMAT}\n\nor {Remedy.ADD_GENERATOR}, a program that prints an input."


class UnknownFormat(InvalidInput):
    def __init__(self, cause: str) -> None:
        super().__init__(f"cannot tell the program's input format: {cause}. {_HOW_TO_GIVE}")


def outline(material: Material) -> Outline:
    shown, said = _samples(material), statement_hints.read(material.texts)
    source: Source = "spec_file"
    if material.declared_input.strip():
        stdin, guess = Format(language.parse(material.declared_input)), ""
    else:
        stdin, source, guess = _inferred(said, shown)
    if material.declared_types:
        raise InvalidInput(
            "a program's types are part of its input format: write `x: float` in the spec file's `input`"
        )
    scope, examples = Scope(stdin.block), _examples(stdin, shown)
    constraints = [Constraint(expression, source) for expression in structure.required(scope)]
    parameters = [Parameter(name, domain, source) for name, domain in scope.levels[0].own.items()]
    names = Names(
        scope.types,
        rows=scope.rows,
        sizes=said.lengths(scope.types),
        first_indices=said.first_indices,
        kinds_of_query=scope.kinds_of_query,
        queries_share_fields=scope.queries_share_fields,
    )
    invariants = partial(_invariants, scope, [example.args for example in examples], material.texts)
    return Outline(parameters, examples, Calling(stdin=stdin), constraints, names, scope.lift, guess, invariants)


def _invariants(
    scope: Scope, examples: list[Args], texts: Sequence[str], stated: list[str], is_whole: bool
) -> list[Constraint]:
    """In a statement that was read whole, what the samples' rows share is a coincidence."""
    invariants, of_rows = SampleInvariants(scope, examples, texts, stated), "preferred" if is_whole else "assumed"
    forces: list[tuple[str, Force]] = [(text, "assumed") for text in invariants.of_values()]
    forces += [(text, "assumed" if text.startswith("is_tree") else of_rows) for text in invariants.of_rows()]  # type: ignore[misc]
    return [Constraint(text, "examples", force=force, vouches_for_size=False) for text, force in forces]


def raw_outline(material: Material) -> Outline:
    """For inputs that come from a generator program, and are never looked into."""
    stdin = RawFormat()
    parameters = [Parameter("stdin", domains.TEXT, "examples")]
    return Outline(parameters, _examples(stdin, _samples(material)), Calling(stdin=stdin))


def writes_back(found: Outline, package: Package) -> bool:
    """A package's validator is strict, so a format must give each small test back as it was, blank lines included."""
    stdin = found.calling.stdin
    assert stdin
    texts = (test.input for test in package.tests if not test.generator and len(test.input) <= _LONGEST_WRITTEN_BACK)
    try:
        return not package.has_secret_tests or all(
            stdin.render(stdin.parse(text)).rstrip(" \n") == text.rstrip(" \n") for text in texts
        )
    except InvalidInput:
        return False


def _inferred(said: statement_hints.StatementHints, shown: Sequence[Sample]) -> tuple[Format, Source, str]:
    found = inference.infer(said, shown)
    if not found:
        raise UnknownFormat("no usual layout fits the samples" if shown else "no sample input was found")
    stdin = Format(found.block)
    if not found.is_guess:
        return stdin, "statement", ""
    how = "was guessed from the samples" if shown else "was read from the statement, with no sample to check it"
    outlined = " / ".join(map(str.strip, stdin.description.splitlines()))
    remark = f"The input format {how}: `{outlined}`. If that is wrong, give it as `input` in a spec file."
    return stdin, "examples" if shown else "statement", remark


def _samples(material: Material) -> list[Sample]:
    found: dict[tuple[str, ...], Sample] = {}
    declared = map(_declared, material.declared_examples)
    for sample in (*declared, *(shown for text in material.texts for shown in samples.find(text))):
        found.setdefault(tuple(sample.input.split()), sample)
    return list(found.values())


def _declared(example: Example) -> Sample:
    is_answered = example.expected is not UNSTATED
    if [type(argument) for argument in example.args] != [str] or (is_answered and type(example.expected) is not str):
        raise InvalidInput("for a program, an example is the text of its input and the text of its output")
    return Sample(example.args[0].removesuffix("\n") + "\n", example.expected if is_answered else None)


def _examples(stdin: Format | RawFormat, shown: Sequence[Sample]) -> list[Example]:
    examples = []
    for number, sample in enumerate(shown, 1):
        try:
            examples.append(Example(stdin.parse(sample.input), UNSTATED if sample.output is None else sample.output))
        except InvalidInput as error:
            raise InvalidInput(f"sample {number} does not fit the input format {error}. Correct one of them") from None
    return examples
