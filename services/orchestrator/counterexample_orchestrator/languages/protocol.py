"""What a language must provide. To add one, subclass `LanguageSupport` in a module or folder of that name."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from counterexample.errors import InvalidInput
from counterexample_orchestrator.languages.error_text import Error, Throw, unqualified
from counterexample_orchestrator.languages.surveys import Block, Change, Survey
from counterexample_orchestrator.spec.files import TextFile, with_plain_spaces
from counterexample_orchestrator.spec.signature import Module, Target
from counterexample_orchestrator.spec.spec import Spec

# This makes the read of an uninitialised local repeatable. GCC has it from version 12, and is not given it before.
PATTERN_FILL = "-ftrivial-auto-var-init=pattern"
# A compiled program may read the number of its mutant from this file.
MUTANT_FILE = "counterexample-mutant"

_INTERPRETED = ("python", "javascript", "typescript", "ruby", "php", "perl", "bash")


class Compilation(NamedTuple):
    language: str  # by the sandbox's name for it
    source: str  # which of the files
    options: tuple[str, ...] = ()
    # Where `options` add checks that slow the program down: those of the build whose time and memory count.
    plain_options: tuple[str, ...] | None = None
    # Another compiler's work, whose files this one needs.
    after: "Compilation | None" = None
    # What starts the built program, in place of the catalogue's command and of a recipe's arguments.
    command: tuple[str, ...] = ()
    # Another toolchain's build, for a sandbox that lacks this one.
    otherwise: "Compilation | None" = None


class Recipe(NamedTuple):
    """How to start a process that answers execution/wire.py's requests by calling the target."""

    # "python" or "node"; or empty, and the first argument is a tool of the compilation's language or a file it made.
    toolchain: str
    arguments: tuple[str, ...]
    files: Mapping[str, bytes]
    settings: Mapping[str, object] = {}
    compilation: Compilation | None = None
    # Globals that only the file's driver code would have set.
    lost_names: frozenset[str] = frozenset()
    # It imports packages that we do not supply, which the user's environment may have.
    uses_packages: bool = False


class Launch(NamedTuple):
    """How to build and start a whole program, as a judge would."""

    source: str  # the name under which errors know the user's file
    files: Mapping[str, bytes]
    compilation: Compilation | None = None  # None for Python, which every back end has
    # Changes to the catalogue's command: these go before its last word, and `entry` replaces that.
    flags: tuple[str, ...] = ()
    entry: tuple[str, ...] = ()
    # Where one process can serve many runs: what replaces the last word then, if anything.
    host: tuple[str, ...] | None = None
    check: tuple[str, ...] = ()  # a command that finds a script's syntax errors
    # The options of a build that searches faster, with a host that starts each run from a snapshot.
    quick_options: tuple[str, ...] | None = None
    # Or the further flags with which the same build, hosted, searches faster.
    quick_flags: tuple[str, ...] = ()
    runtime_bytes: int = 0  # what a virtual machine needs beside the program's memory
    uses_packages: bool = False


class LaunchTerms(NamedTuple):
    spec: Spec
    memory_bytes: int
    is_sanitized: bool
    # The user's, if they are meant for this language's compiler.
    compiler_flags: tuple[str, ...]


class Instrumenter(ABC):
    """Writes the probes that trace a program, and the switch that picks a mutant. The defaults suit C's syntax."""

    # The probes' runtime has its functions under this prefix.
    prefix = "counterexample_"
    # A compiled program's mutants share one build. This variable holds the number of the one to run.
    mutant_switch = ""
    mutant_preamble = ""

    @abstractmethod
    def survey(self, source: str, entry: str) -> Survey: ...

    def runtime(self, counters: int, comparisons: int, is_program: bool) -> tuple[str, dict[str, bytes]]:
        """Returns the code that goes before the traced source, and the files that it needs."""
        return "", {}

    def call(self, function: str, number: int) -> tuple[str, str]:
        """Returns what goes before and after an expression to pass it through a probe."""
        return f" {self.prefix}{function}({number}, (", "))"

    def hit(self, survey: Survey, block: Block, counter: int) -> tuple[str, str]:
        """Returns what goes before and after a block's first statement to count it."""
        statement = f"{self.prefix}hit({counter});"
        return (f"{{{statement}", "}") if block.is_bare else (statement, "")

    def is_well_typed(self, change: Change) -> bool:
        """Says whether a mutant almost surely compiles. A class may have `<` without `<=`."""
        return change.replacement not in ("<", "<=", ">", ">=", "+", "-", "*")


class LanguageSupport(ABC):
    """The defaults are for a language in which only whole programs on stdin can be run."""

    # Its programs run under the sanitizers, whose reports stand in for `last_error`.
    has_sanitizers = False
    prints_errors_to_stdout = False
    # Its sites change the case of a method's name, and its recipe finds a method however that is spelled.
    respells_methods = False
    # Where we have no parser: the types of error that its runtime does not raise by itself.
    programs_own_errors: tuple[str, ...] = ()
    instrumenter: Instrumenter | None = None
    grammar = ""  # tree-sitter's name for it, if its `throw` statements are to be found that way

    @abstractmethod
    def launch(self, file: TextFile, terms: LaunchTerms) -> Launch: ...

    def last_error(self, text: str, source: str) -> Error | None:
        """Reads the runtime's report of an uncaught error. `source` is a pattern for the name of the user's file."""
        return None

    def is_deliberate(self, error: Error, source: str) -> bool:
        """Says whether the program raised the error by itself."""
        name, _, line = error
        return name in self.programs_own_errors or any(
            throw.first_line <= line <= throw.last_line and throw.type_name in ("", unqualified(name))
            for throw in self.throws(source)
        )

    def throws(self, source: str) -> tuple[Throw, ...]:
        from counterexample_orchestrator.languages import syntax  # it loads tree-sitter

        return syntax.throws(source, self.grammar) if self.grammar else ()

    @property
    def calls_functions(self) -> bool:
        return type(self).recipe is not LanguageSupport.recipe

    def parse(self, file: TextFile) -> Module:
        """Raises InvalidInput on a syntax error, unless a compiler will explain it better."""
        return Module(with_plain_spaces(file), {}, (), is_program=True)

    def recipe(self, target: Target, spec: Spec) -> Recipe:
        raise InvalidInput(f"{target.file.name}: in this language only whole programs on stdin can be run")


def flags_for(target: Target, spec: Spec) -> tuple[str, ...]:
    """The user's compiler flags are meant for one compiler: the solution's, or else the reference's."""
    used = (program.file.language for program in (spec.solution, spec.reference) if program)
    meant = next((language for language in used if language not in _INTERPRETED), None)
    # The folders of headers are among them, though it may be only a checker that is in C++.
    flags = [flag for flag in spec.compiler_flags if meant in ("c", "cpp") or not flag.startswith("-I")]
    return tuple(flags) if target.file.language == meant else ()


def compiled(
    file: TextFile, source: str, options: tuple[str, ...], terms: LaunchTerms, flags: tuple[str, ...] = ()
) -> Launch:
    """The catalogue starts `./main` or `Main.exe`, which take their names from `source`."""
    compilation = Compilation(file.language, source, (*options, *terms.compiler_flags))
    return Launch(source, {source: file.text.encode()}, compilation, flags)


def interpreted(file: TextFile, source: str, check_flag: str, flags: tuple[str, ...] = ()) -> Launch:
    """With `check_flag`, the interpreter only looks for syntax errors."""
    check = (file.language, check_flag, source)
    return Launch(source, {source: file.text.encode()}, Compilation(file.language, source), flags, check=check)


@cache
def harness(language: str, name: str) -> bytes:
    return (Path(__file__).parent / language / "harnesses" / name).read_bytes()
