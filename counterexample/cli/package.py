"""`counterexample package`."""

import sys
from fnmatch import fnmatch
from typing import Annotated

import typer

from counterexample.cli import importing, options, running
from counterexample.errors import InvalidInput, NotReady
from counterexample.integrations.problems import packages
from counterexample.integrations.problems.parts import Solution
from counterexample.report import packages as results
from counterexample.report.terminal import Terminal
from counterexample.v1.orchestrator_pb2 import Attack, StartRunRequest
from counterexample.v1.report_pb2 import Report


def package(
    context: typer.Context,
    source: Annotated[str, typer.Argument(metavar="PACKAGE", help="A Kattis, Polygon or Library Checker package.")],
    only: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Only solutions such as '*/wrong_answer/*'. Repeatable.")
    ] = None,
    time_limit: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="CPU time for one test. Default: the package's, or 2.")
    ] = None,
    seed: options.Seed = 0,
    max_seconds: options.MaxSeconds = None,
    max_runs: options.MaxRuns = None,
    as_json: options.Json = False,
    server: options.Server = None,
    trust_my_code: options.TrustMyCode = False,
) -> int:
    """Attack every solution of a package, and say which wrong ones its tests let through."""
    problem, terminal = importing.load(source).problem, Terminal(sys.stderr if as_json else sys.stdout)
    if not problem.solutions:
        raise InvalidInput(f"{problem.attack.package.source} is not a problem package with solutions")
    chosen = [
        solution
        for solution in problem.solutions
        if any(fnmatch(solution.file.name, f"*{pattern}") for pattern in only or [""])
    ]
    if not chosen:
        raise InvalidInput(f"--only matches none of the solutions, such as {problem.solutions[0].file.name}")
    attacked, is_limit_guessed = [], not (time_limit or problem.attack.package.time_limit_seconds)

    def run(solution: Solution) -> Report:
        attack = Attack(solution=solution.file, time_limit_seconds=time_limit, afresh=True, skip_mutation=True)
        problem.fill(attack)
        attack.solution.name = packages.path_from(attack.package.source, solution.file.name)
        budget = running.budget(max_seconds, max_runs)
        request = StartRunRequest(attack=attack, seed=seed, budget=budget, no_model=True, trust_code=trust_my_code)
        return running.run(context.obj, server, request)

    for solution in chosen:
        report, obstacle = None, solution.obstacle
        try:
            report = None if obstacle else run(solution)
            sets_the_limit = is_limit_guessed and solution.expectation == "accepted"
            while report and sets_the_limit and (longer := packages.longer_limit(report)):
                terminal.line(
                    f"The package states no time limit, and {solution.file.name} raises ours to {longer:g} s."
                )
                time_limit = longer
                report = run(solution)
        except (InvalidInput, NotReady) as error:
            obstacle = str(error)
        attacked.append(results.Attacked(solution.file.name, solution.expectation, solution.label, report, obstacle))
        terminal.lines(results.row(attacked[-1]))
    Terminal(sys.stdout).show(as_json, results.as_json(attacked), results.summary(attacked))
    return results.exit_code(attacked)
