"""Which kind a problem is: a function, a class or a program."""

import re

from counterexample.errors import InvalidInput
from counterexample.remedies import Remedy
from counterexample_orchestrator import languages
from counterexample_orchestrator.languages.choice import choose_reference, choose_solution, has_entry, spelling
from counterexample_orchestrator.spec.nodes import uses_nested_lists
from counterexample_orchestrator.spec.signature import PROGRAM, Module, Target
from counterexample_orchestrator.spec.spec import is_function_validator
from counterexample_orchestrator.statement.kinds import classes, functions, hidden, linked, nested, refusals, variables
from counterexample_orchestrator.statement.partial_spec import Material, Outline
from counterexample_orchestrator.statement.submission import Declared, Submission

_INTERACTIVE = re.compile(r"\bThis (?:is an interactive (?:problem|task)|(?:problem|task) is interactive)", re.I)


def targets(submission: Submission, declared: Declared) -> list[Target]:
    """The solution, then the reference if there is one."""
    if submission.interactor and submission.reference:
        raise InvalidInput("an interactor judges the solution by itself; leave out --reference")
    if submission.max_queries is not None and not submission.interactor:
        raise InvalidInput("--max-queries is for an interactive solution; pass --interactor FILE too")
    statement = submission.problem.text if submission.problem else ""
    refusals.check_files(submission.solution, statement)
    module = languages.parse(submission.solution)
    other = languages.parse(submission.reference) if submission.reference else None
    has_program = submission.validator and not is_function_validator(submission.validator)
    # Samples that merely lie beside a function do not make it a program.
    has_tests = submission.package.has_secret_tests or (submission.samples and module.is_program)
    is_told = declared.input or has_tests or submission.generator or submission.interactor or has_program
    if not (is_told or languages.support(module.file.language).calls_functions) and (
        submission.function or _shows_calls(statement)
    ):
        name = "PHP" if module.file.language == "php" else module.file.language.title()
        raise InvalidInput(
            f"{module.file.name}: in {name} only whole programs on stdin can be attacked, and not functions"
        )
    if is_told or (not submission.function and _is_program(module, statement)):
        return [Target(module, PROGRAM), *([_reference_of_a_program(other)] if other else [])]
    solution = choose_solution(module, submission.function, other, statement)
    found = [solution, choose_reference(other, solution.function)] if other else [solution]
    if not (submission.checker or submission.function):  # the user may know better
        refusals.check_targets(found, statement)
    return [nested.hinted(_as_the_problem_spells(target, found, statement)) for target in found]


def outline(material: Material, submission: Submission) -> Outline:
    function = material.targets[0].function
    if function is not PROGRAM:
        without_samples = material.declared_examples[len(submission.samples) :]
        return _outline_of_calls(material._replace(declared_examples=without_samples))
    from counterexample_orchestrator.statement.kinds import programs

    if not submission.interactor and any(map(_INTERACTIVE.search, material.texts)):
        raise InvalidInput(f"the problem is interactive; {Remedy.ADD_INTERACTOR}")
    has_inputs = bool(submission.generator) or submission.package.has_secret_tests
    if submission.interactor:  # its samples are dialogues, and not what the interactor reads
        material = material._replace(texts=[])
        if not (material.declared_input or has_inputs):
            raise InvalidInput(f"give what the interactor reads {Remedy.GIVE_THE_FORMAT}, or {Remedy.ADD_GENERATOR}")
    try:
        found = None if submission.is_opaque else programs.outline(material)
    except programs.UnknownFormat:
        if not has_inputs:
            raise
        found = None
    if not found or not (material.declared_input or programs.writes_back(found, submission.package)):
        found = programs.raw_outline(material)
        found = found._replace(calling=found.calling._replace(is_opaque=True))
    return found._replace(calling=found.calling._replace(is_interactive=bool(submission.interactor)))


def _outline_of_calls(material: Material) -> Outline:
    solution, text = material.targets[0], "\n\n".join(material.texts)
    written = [target for target in material.targets if not target.is_plain]
    if solution.function.methods:
        found = classes.outline(material)
    elif written and (form := hidden.form(written, text) or linked.form(written, text)):
        return variables.outline(material, form)
    else:
        found = functions.outline(material)
        refusals.check_function(material.targets, text, variables.shown_in(text).names, bool(found.examples))
    return nested.bounded(found, text) if uses_nested_lists(solution.file.text) else found


def _as_the_problem_spells(target: Target, targets: list[Target], statement: str) -> Target:
    """The examples call `getMin` what Go and C# call `GetMin`, and Rust `get_min`."""
    if not languages.support(target.file.language).respells_methods:
        return target
    others = (other for other in targets if not languages.support(other.file.language).respells_methods)
    words = [method.name for other in (targets[0], *others) for method in other.function.methods]
    # A class's own name may be that of a method too, as in `Router` and `router`, so it is left out.
    called, listed = (set(re.findall(sign, statement)) - {target.function.name} for sign in (r"\.(\w+)\(", r'"(\w+)"'))
    spelled = {spelling(word): word for word in (*words, *sorted(called), *sorted(listed))}
    methods = tuple(
        method._replace(name=spelled.get(spelling(method.name), method.name)) for method in target.function.methods
    )
    return target._replace(function=target.function._replace(methods=methods))


def _shows_calls(statement: str) -> bool:
    return bool(re.search(r"^\W*Input\W*: *\w+ = ", statement, re.MULTILINE))


def _is_program(module: Module, statement: str) -> bool:
    """A file may hold both a function and code that feeds it from stdin. The statement's examples then decide."""
    if not (module.is_program and has_entry(module)):
        return module.is_program
    from counterexample_orchestrator.statement.stdin import samples

    return samples.has_samples(statement) or bool(_INTERACTIVE.search(statement))


def _reference_of_a_program(module: Module) -> Target:
    """A chat's answer to the oracle prompt is a function from the input's text to the output's."""
    function = choose_solution(module, "", None, "") if has_entry(module) and not module.is_program else None
    # A chat may leave out the line that says so. A file that only defines functions would print nothing as a program.
    runs_nothing = module.file.language == "python" and not any(
        statement.calls and not statement.is_definition for statement in module.statements
    )
    if function and (function.is_plain or (runs_nothing and len(function.function.parameters) == 1)):
        return function._replace(is_plain=True)
    return Target(module, PROGRAM)
