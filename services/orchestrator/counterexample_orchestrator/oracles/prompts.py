"""What a model is told about a problem. Of these prompts, only the explanation's holds any of the solution's code."""

import keyword
from collections.abc import Sequence

from counterexample.digests import digest
from counterexample.errors import InvalidInput
from counterexample.remedies import Remedy
from counterexample.text_files import plain_spaces
from counterexample.v1.models_pb2 import Fact, Prompt
from counterexample.v1.report_pb2 import FailureKind, Finding
from counterexample.v1.research_pb2 import TopicResult
from counterexample_orchestrator.models.prompting import data, prompt
from counterexample_orchestrator.spec import domains, expressions
from counterexample_orchestrator.spec.example import UNSTATED
from counterexample_orchestrator.spec.spec import VALIDATOR_FUNCTION, Parameter, Spec
from counterexample_orchestrator.statement import quotes
from counterexample_orchestrator.statement.submission import Submission

CHECKER_FUNCTION = "check"

_LONGEST_STATEMENT = _LONGEST_CODE = 60_000
_LONGEST_VALUE = 2000
_FUNCTIONS = "\n".join(
    [
        f"- Python's own {', '.join(sorted(expressions.FUNCTIONS.keys() - expressions.USAGES.keys()))}",
        *(f"- {usage}" for name, usage in expressions.USAGES.items() if name not in expressions.NOT_IN_PROMPTS),
    ]
)
_NODES = (
    "In arguments and answers, a linked list is the list of its values, and a binary tree is a list in level "
    "order, with None for each gap but those at its end."
)
# Two calls with one prompt would tend to make one mistake.
_ORACLE_APPROACHES = (
    "Use brute force: try every possibility, or simulate step by step, with no clever algorithm.",
    "First list for yourself the edge cases that the wording settles. Then translate the definition of the answer "
    "into code, clause by clause, with no shortcut.",
)
_FAST_APPROACHES = (
    "Use the best-known algorithm, written plainly.",
    "First list for yourself what only a large input brings: large sums, long chains, many equal values. Then choose "
    "the simplest algorithm that is fast enough.",
)
_CHECKER_APPROACHES = (
    "Test the statement's conditions on an answer, one by one.",
    "First think of right answers that look very unlike the examples', and make sure that each would pass.",
)


class Prompts:
    def __init__(self, submission: Submission, parsed: Spec) -> None:
        """`parsed` is the spec without a model. Raises InvalidInput for a statement that is too long."""
        # Beside a statement, a docstring tends to describe the solution, which an oracle's writer must not see.
        text = submission.problem.text if submission.problem else parsed.solution.function.documentation
        self.statement = plain_spaces(text).strip()
        if len(self.statement) > _LONGEST_STATEMENT:
            raise InvalidInput(
                f"the statement has {len(self.statement):,} characters, and a model is sent at most "
                f"{_LONGEST_STATEMENT:,}; shorten it{Remedy.NO_MODEL}"
            )
        self.function = _python_name(parsed.solution.function.name)
        self.problem = digest(self.statement, *parsed.allowed.names)
        self.problem_and_solution = digest(self.problem, parsed.solution.file.text)
        self._parsed = parsed
        self._parameters = ", ".join(map(_declaration, parsed.parameters))
        self._statement = data("statement", self.statement)
        self._signature = data("signature", f"{self.function}({self._parameters})")
        if parsed.calling.stdin:
            self._signature += "\n\n" + data("format", parsed.calling.stdin.description)
        self._material = (self._statement,) if parsed.calling.stdin else (self._statement, self._signature)

    def oracle(self, second: bool = False) -> Prompt:
        return self._oracle("oracle", _ORACLE_APPROACHES[second])

    def fast_oracle(self, second: bool = False) -> Prompt:
        return self._oracle("fast_oracle", _FAST_APPROACHES[second])

    def _oracle(self, template: str, approach: str) -> Prompt:
        signature = f"{self.function}({', '.join(map(_python_name, self._parsed.argument_names))})"
        if convention := _convention(self._parsed):
            approach += f" {convention} Add the line `PLAIN_VALUES = True` at the top level."
        return prompt(template, *self._material, signature=signature, approach=approach)

    def checker(self, second: bool = False) -> Prompt:
        names = [f"{name}_" if name in ("candidate", "known") else name for name in self._parsed.argument_names]
        signature = f"{CHECKER_FUNCTION}({', '.join([*map(_python_name, names), 'candidate', 'known'])})"
        approach = f"{_CHECKER_APPROACHES[second]} {_convention(self._parsed)}".strip()
        return prompt("checker", *self._material, signature=signature, approach=approach)

    def validator(self, sentences: Sequence[str]) -> Prompt:
        signature = f"{VALIDATOR_FUNCTION}({', '.join(map(_python_name, self._parsed.argument_names))})"
        numbered = data("sentences", "\n".join(f"{number}. {line}" for number, line in enumerate(sentences, 1)))
        return prompt("validator", *self._material, numbered, signature=signature, convention=_encoding(self._parsed))

    def folder(self, sentences: Sequence[str]) -> Prompt:
        """Asks for all three programs at once. Each task ends with the same warning about data, which is given once."""
        validator = self.validator(sentences)
        tasks = {"reference": self.oracle(), "validator": validator, "checker": self.checker()}
        asked = (f"## The {name}\n\n" + task.instructions.rpartition("\n\n")[0] for name, task in tasks.items())
        return prompt("folder", validator.request, tasks="\n\n".join(asked))

    def understanding(self, facts: Sequence[Fact]) -> Prompt:
        parsed = self._parsed
        enforced = [
            constraint.expression
            for constraint in parsed.allowed.constraints
            if constraint.source == "statement" and quotes.is_in(constraint.quote, self.statement)
        ]
        assumed = [
            constraint.expression for constraint in parsed.claimable.constraints if constraint.force == "assumed"
        ]
        has_examples = any(example.expected is not UNSTATED for example in parsed.examples)
        return prompt(
            "understand",
            self._statement,
            self._signature,
            data("already-enforced", "\n".join(enforced)),
            data("not-understood", "\n".join(parsed.statement.unread)),
            data("all-the-examples-share", "\n".join(assumed)),
            _facts(facts),
            "" if has_examples else "No example was read.",
            encoding=_variables(
                parsed, "To an expression, a binary tree is the list of its values from left to right."
            ),
            functions=_FUNCTIONS,
            methods=", ".join(expressions.METHODS),
            constants=", ".join(expressions.CONSTANTS),
        )

    def generators(self, facts: Sequence[Fact], hazards: Sequence[str]) -> Prompt:
        material = self._statement, self._signature, _facts(facts), data("calls-to-probe", "\n".join(hazards))
        return prompt("generators", *material, functions=_FUNCTIONS, encoding=_variables(self._parsed, _NODES))

    def research(self, results: Sequence[TopicResult]) -> Prompt:
        pages = (data("page", f"url: {page.url}\n\n{page.text}") for result in results for page in result.pages)
        return prompt("research", self._statement, *pages)

    def explanation(self, finding: Finding, has_several_answers: bool) -> Prompt:
        file = self._parsed.solution.file
        numbered = "\n".join(f"{number:3}  {line}" for number, line in enumerate(file.text.rstrip().split("\n"), 1))
        seen = {
            "kind": FailureKind.Name(finding.kind).removeprefix("FAILURE_KIND_").lower(),
            "earlier calls in the same process": "; ".join(call.text for call in finding.earlier_calls),
            "call": finding.call.text,
            "expected": finding.expected,
            "got": finding.actual,
            "several answers are right": "the expected one is only one of them, and a checker rejected this one"
            * has_several_answers,
            "at line": str(finding.line or ""),
        }
        failure = "\n".join(f"{name}: {value[:_LONGEST_VALUE]}" for name, value in seen.items() if value)
        code = data(f"{file.language}-solution", numbered[:_LONGEST_CODE])
        return prompt("explain", self._statement, code, data("failure", failure))


def _convention(spec: Spec) -> str:
    """Whatever the kind of problem, a model writes an ordinary function of plain data."""
    calling, names = spec.calling, spec.allowed.names
    said = []
    if calling.stdin:
        said.append("`stdin` is the whole input as text, and an answer is the whole output as text.")
    if calling.is_class:
        said.append(
            "The last argument lists the calls to make on one instance of the class, each as `[method, argument...]`, "
            "and any others are its constructor's. An answer is the list of those calls' results, None for a void one."
        )
    if calling.answer_in is not None:
        part = "the part that counts of " * calling.answer_is_prefix
        said.append(f"Nothing is changed in place: an answer is {part}what `{names[calling.answer_in]}` should become.")
    if calling.marshalling and calling.marshalling.description:
        said.append(calling.marshalling.description)
    elif spec.comparison.none_is_empty or any(domains.has_nodes(parameter.domain) for parameter in spec.parameters):
        said.append(_NODES)
    return " ".join(said)


def _encoding(spec: Spec) -> str:
    """Says how a validator gets an input."""
    if spec.calling.stdin:
        return "`stdin` is the whole input as text."
    return _variables(spec, _NODES)


def _variables(spec: Spec, about_nodes: str) -> str:
    """Says what the parameters hold, where the signature does not show it."""
    if spec.calling.stdin:
        return "The parameters are the variables of the input's format. A repeated line is a list of its values."
    if spec.calling.is_class:
        return "The last parameter lists the calls to make on one instance, each as `[method, argument...]`."
    return about_nodes if any(domains.has_nodes(parameter.domain) for parameter in spec.parameters) else ""


def _declaration(parameter: Parameter) -> str:
    is_known = parameter.source not in ("guess", "model")
    return f"{parameter.name}: {domains.describe(parameter.domain)}" if is_known else parameter.name


def _facts(facts: Sequence[Fact]) -> str:
    return data("facts", "\n".join(f'- {fact.claim} Quote: "{fact.quote}"' for fact in facts))


def _python_name(name: str) -> str:
    """A JavaScript name may be no name in Python."""
    return f"{name}_" if keyword.iskeyword(name) else name if name.isidentifier() else "solve"
