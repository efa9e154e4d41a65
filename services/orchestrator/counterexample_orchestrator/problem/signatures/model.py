"""What every language's parser returns."""

from typing import NamedTuple

from counterexample_orchestrator.problem.domains import Domain
from counterexample_orchestrator.problem.files import TextFile


class Parameter(NamedTuple):
    name: str
    hint: Domain | None = None
    hint_text: str = ""  # set even when the hint is of a type that cannot be generated
    default: str | None = None  # as source code


class Function(NamedTuple):
    name: str
    parameters: tuple[Parameter, ...]
    documentation: str
    mentions: frozenset[str]  # every name in its body
    returns: Domain | None = None
    variadic: bool = False
    obstacle: str = ""  # why it cannot be called with positional arguments

    @property
    def required(self) -> int:
        return sum(parameter.default is None for parameter in self.parameters)


class Statement(NamedTuple):
    """A top-level statement, by its span in the file's UTF-8 bytes."""

    start: int
    end: int
    is_definition: bool
    defines: frozenset[str]
    mentions: frozenset[str]
    calls: frozenset[str]
    uses_console: bool  # it reads stdin or the command line, or exits


class Module(NamedTuple):
    file: TextFile  # as it is to be run: spaces that would not parse are mended
    functions: dict[str, Function]
    statements: tuple[Statement, ...]
    has_classes: bool = False
    is_es_module: bool = False


class Target(NamedTuple):
    """A function, and the file that it is in."""

    module: Module
    function: Function

    @property
    def file(self) -> TextFile:
        return self.module.file
