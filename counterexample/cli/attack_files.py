"""The files of an attack: those that the user named, and those of the problem that was imported."""

import os
from collections.abc import Mapping
from pathlib import Path

from counterexample.cli import importing
from counterexample.client import read_file
from counterexample.inputs.includes import local_headers
from counterexample.integrations.problems import locating
from counterexample.integrations.problems.locating import Located
from counterexample.integrations.problems.parts import Problem
from counterexample.v1.orchestrator_pb2 import StartRunRequest


class AttackFiles:
    def __init__(self, solution: str, named: Mapping[str, str | None], problem: str | None, *, discovers: bool) -> None:
        """`named` has the path for each of the attack's other fields, or None."""
        self.located: Located | None = None
        self._named = {"solution": solution} | {role: path for role, path in named.items() if path is not None}
        self._problem = problem
        # A spec file or an interactor says what the input is, and samples might contradict it.
        self._discovers = discovers and not self._named.keys() & {"spec", "interactor"}
        self._headers: list[str] = []
        self._page: Problem | None = None

    def complete(self, terms: StartRunRequest) -> StartRunRequest:
        """Returns the request with the files as they are now. A site is asked only once."""
        request = StartRunRequest()
        request.CopyFrom(terms)
        attack, solution = request.attack, self._named["solution"]
        for role, path in self._named.items():
            getattr(attack, role).CopyFrom(read_file(path))
        self.located = self._locate(solution)
        if self._page:
            self._page.fill(attack)
        roles = ("solution", "reference", "checker", "generator", "validator", "interactor")
        on_disk = [getattr(attack, role) for role in roles if role in self._named]
        if self.located:
            self.located.problem.fill(attack)
            on_disk = on_disk if self.located.problem.is_package else [getattr(attack, role) for role in roles]
        headers = local_headers(on_disk, attack.compiler_flags)
        attack.headers.extend(headers)
        self._headers = [os.path.join(os.path.dirname(solution), header.name) for header in headers]
        return request

    def _locate(self, solution: str) -> Located | None:
        """A site gives no reference, so what lies beside the solution counts as well."""
        source = self._problem
        if source and importing.is_url(source):
            self._page, self._problem = importing.load(source).problem, None
        elif source and importing.is_companion(source):
            record = importing.load(source, solution).problem.attack.package.source
            self._problem = None if self._discovers and locating.beside(Path(solution)) else record
        if self._problem is not None:
            return importing.load(self._problem)
        return importing.discover(solution, is_stated=bool(self._page)) if self._discovers else None

    def paths(self) -> list[str]:
        """Returns the files whose change calls for another attack."""
        located = self.located
        imported = [str(located.folder / path) for path in located.read_paths] if located and located.folder else []
        return [*self._named.values(), *self._headers, *imported]
