"""`counterexample attack`."""

import ast
import shlex
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from counterexample.cli import exporting, importing, options, recording, running, watching
from counterexample.cli.attack_files import AttackFiles
from counterexample.cli.repair import apply_patch
from counterexample.errors import InvalidInput
from counterexample.inputs import project_functions
from counterexample.python_syntax import parse_expression
from counterexample.report.terminal import Terminal
from counterexample.text_files import as_text
from counterexample.v1.orchestrator_pb2 import Attack, StartRunRequest
from counterexample.v1.report_pb2 import Call
from counterexample.values import to_message


def attack(
    context: typer.Context,
    solution: Annotated[str, typer.Argument(metavar="SOLUTION", help="A function, a class, or a program on stdin.")],
    reference: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A solution that you trust, however slow. Default: a model writes one."),
    ] = None,
    problem: Annotated[
        str | None,
        typer.Option(metavar="SOURCE", help="A statement, a folder of samples, a package, a URL, or `companion`."),
    ] = None,
    function: Annotated[str, typer.Option(metavar="NAME", help="The function to attack, if that is in doubt.")] = "",
    spec: Annotated[
        str | None, typer.Option(metavar="FILE", help="Types, constraints and examples, as TOML or JSON.")
    ] = None,
    require: Annotated[
        list[str] | None,
        typer.Option(metavar="EXPR", help="A condition on inputs, such as '0 <= k < len(a)'. Repeatable."),
    ] = None,
    time_limit: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="CPU time for one call. Default: the statement's, or 2.")
    ] = None,
    memory_limit: Annotated[
        int | None, typer.Option(metavar="MIB", min=64, max=16384, help="Default: the statement's, or 256.")
    ] = None,
    skip_examples: Annotated[
        bool, typer.Option("--skip-examples", help="Learn the inputs' shape from the examples, but do not run them.")
    ] = False,
    seed: options.Seed = 0,
    max_seconds: options.MaxSeconds = None,
    max_runs: options.MaxRuns = None,
    as_json: options.Json = False,
    server: options.Server = None,
    trust_my_code: options.TrustMyCode = False,
    no_model: options.NoModel = False,
    no_fix: options.NoFix = False,
    max_model_calls: options.MaxModelCalls = None,
    max_usd: options.MaxUsd = None,
    max_wall_seconds: options.MaxWallSeconds = None,
    research: Annotated[
        bool | None, typer.Option("--research/--no-research", help="Look up the problem, and calls with known traps.")
    ] = None,
    no_model_generators: Annotated[
        bool, typer.Option("--no-model-generators", help="Have no model design inputs.")
    ] = False,
    record: options.Record = None,
    replay: options.Replay = None,
    print_oracle_prompt: Annotated[
        bool, typer.Option("--print-oracle-prompt", help="Print a prompt that asks any chat for a reference, and stop.")
    ] = False,
    checker: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="Where several answers are right: check(ARGS…, answer) in Python, or a testlib checker.",
        ),
    ] = None,
    max_attempts: options.MaxAttempts = None,
    apply: options.Apply = False,
    reference_require: Annotated[
        list[str] | None,
        typer.Option(metavar="EXPR", help="A bound for the reference alone, such as 'n <= 10'. Repeatable."),
    ] = None,
    generator: Annotated[
        str | None, typer.Option(metavar="FILE", help="A program that prints an input, given a seed.")
    ] = None,
    validator: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="is_legal(ARGS…) in Python, or a program that exits with 0 on a legal input."
        ),
    ] = None,
    interactor: Annotated[
        str | None, typer.Option(metavar="FILE", help="The program that an interactive solution talks to.")
    ] = None,
    max_queries: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=10**9, help="For an interactive solution.")
    ] = None,
    compiler_flags: Annotated[
        str, typer.Option(metavar="FLAGS", help="Such as --compiler-flags='-std=c++17 -DLOCAL'.")
    ] = "",
    afresh: Annotated[bool, typer.Option("--afresh", help="Use nothing from earlier attacks on this problem.")] = False,
    export: options.Export = None,
    no_mutation: Annotated[
        bool, typer.Option("--no-mutation", help="Do not test a pass with mutants of the solution.")
    ] = False,
    skip_family: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A family of inputs to leave out. Repeatable.")
    ] = None,
    waive: Annotated[
        list[str] | None,
        typer.Option(metavar="EXPR", help="Drop a constraint or an unread sentence, as a report lists it."),
    ] = None,
    legal: Annotated[
        list[str] | None,
        typer.Option(metavar="ARGS", help="An input that you know is legal, such as '[[3, 3], 6]'. Repeatable."),
    ] = None,
    generator_args: Annotated[
        str, typer.Option(metavar="ARGS", help="For the generator, such as '10 5'. The seed goes last, or at {seed}.")
    ] = "",
    no_import: Annotated[bool, typer.Option("--no-import", help="Ignore the samples beside the solution.")] = False,
    save_sample: Annotated[
        bool, typer.Option("--save-sample", help="Save the counterexample as the next sample.")
    ] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Attack again each time that a file is saved.")] = False,
) -> int:
    """Look for a small input on which SOLUTION fails."""
    terms = StartRunRequest(
        attack=Attack(
            function=as_text(function),
            requirements=map(as_text, require or ()),
            time_limit_seconds=time_limit,
            memory_limit_mib=memory_limit,
            skip_examples=skip_examples,
            research=research,
            no_fix=no_fix,
            skip_model_generators=no_model_generators,
            reference_requirements=map(as_text, reference_require or ()),
            max_queries=max_queries,
            compiler_flags=_words("--compiler-flags", compiler_flags),
            generator_arguments=_words("--generator-args", generator_args),
            afresh=afresh,
            skip_mutation=no_mutation,
            skip_families=map(as_text, skip_family or ()),
            waived=map(as_text, waive or ()),
            legal_inputs=map(_call, legal or ()),
        ),
        seed=seed,
        budget=running.budget(max_seconds, max_runs, max_model_calls, max_usd, max_wall_seconds, max_attempts),
        no_model=no_model,
        replay=options.read_if_named(replay),
        trust_code=trust_my_code,
    )
    if no_import:
        terms.attack.package.is_declined = True
    programs = {"checker": checker, "generator": generator, "validator": validator, "interactor": interactor}
    files = AttackFiles(solution, {"reference": reference, "spec": spec, **programs}, problem, discovers=not no_import)
    if print_oracle_prompt:
        Terminal(sys.stdout).text(context.obj.client(server).oracle_prompt(files.complete(terms).attack))
        return 0
    recording.check(record)

    def run() -> int:
        request = files.complete(terms)
        if project_functions.lives_in_a_project(request.attack):
            if export or apply or save_sample:
                raise InvalidInput(f"{solution} uses its project, so it takes no --export, --apply or --save-sample")
            root = project_functions.root_of(Path(solution).resolve())
            request.review.CopyFrom(project_functions.as_review(request.attack, root))
        exporting.check(export, solution, is_interactive=request.attack.HasField("interactor"))
        located = importing.check_saving(files.located) if save_sample else None
        report = running.run(context.obj, server, request)
        terms.attack.afresh = False  # With --watch, the next attack begins with what this one found.
        running.present(report, as_json, will_apply=apply)
        code = running.finish(context.obj, server, report, record)
        exporting.save(export, report)
        if located:
            importing.save_sample(located, report)
        if apply:
            file = Path(solution)
            for change in report.repair.changes:
                change.path = file.name
            apply_patch(report, file.parent, {file.name: request.attack.solution.content})
        return code

    return watching.repeat(run, files.paths) if watch else run()


def _call(literal: str) -> Call:
    with suppress(SyntaxError, ValueError, TypeError, RecursionError):
        if isinstance(args := ast.literal_eval(parse_expression(literal.strip())), list):
            return Call(args=map(to_message, args))
    raise InvalidInput(f"--legal takes the list of the arguments as Python writes it, and {literal[:60]!r} is none")


def _words(option: str, words: str) -> list[str]:
    try:
        return shlex.split(as_text(words))
    except ValueError as error:
        raise InvalidInput(f"{option} cannot be split into words: {str(error).lower()}") from None
