"""What a review reads from a file of source, and what it needs of a language."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from counterexample.inputs.source_paths import is_test, language_of
from counterexample.limits import check_file_size
from counterexample.text_files import to_text
from counterexample_orchestrator.jobs.review.arguments.builders import Term
from counterexample_orchestrator.languages.protocol import Recipe

if TYPE_CHECKING:
    from counterexample_orchestrator.jobs.review.jails import Jail

# For each name that a call may use: the module that has it, and its name there.
Imports = dict[str, tuple[str, str]]

_WORD = re.compile(r"[A-Za-z_$][\w$]*")


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(text))


@dataclass(frozen=True)
class Definition:
    """A function or a method; or else a name that other code at the top of a file or a class gives a value."""

    path: str
    name: str
    text: str
    # Its code without layout, comments or documentation. Few are ever asked for.
    normalise: Callable[[], str] = field(compare=False)
    is_function: bool = False
    line: int = 0  # of its heading
    first: int = 0
    last: int = 0
    heading: str = ""
    documentation: str = ""
    node: Any = field(default=None, compare=False)
    # It stands for a method that its class has lost, whose calls now do what the class inherits.
    is_removed: bool = False

    @cached_property
    def code(self) -> str:
        return self.normalise()

    @cached_property
    def mentions(self) -> set[str]:
        return words_in(self.code)

    @property
    def owner(self) -> str:
        return self.name.rpartition(".")[0]

    @property
    def own_name(self) -> str:
        return self.name.rpartition(".")[2]


class Outline:
    """A name that is defined twice, as by a property's setter, stands for the code of both."""

    def __init__(self, definitions: Iterable[Definition]) -> None:
        self.definitions: dict[str, Definition] = {}
        for definition in definitions:
            earlier = self.definitions.get(definition.name)
            self.definitions[definition.name] = _joined(earlier, definition) if earlier else definition
        self._by_own_name: dict[str, list[Definition]] = {}
        for definition in self.definitions.values():
            self._by_own_name.setdefault(definition.own_name, []).append(definition)

    def used_by(self, start: Definition, most: int = 40) -> list[Definition]:
        """Returns the definition and what it may use in this file, nearest first."""
        found = {start.name: start}
        for user in (pending := [start]):
            for word in sorted(user.mentions & self._by_own_name.keys()):
                for named in self._by_own_name[word]:
                    if named.name not in found and named.owner in ("", user.owner) and len(found) < most:
                        found[named.name] = named
                        pending.append(named)
        return pending


def _joined(earlier: Definition, later: Definition) -> Definition:
    main = earlier if earlier.is_function and not later.is_function else later
    return replace(main, text=f"{earlier.text}\n{later.text}", normalise=lambda: f"{earlier.code}\n{later.code}")


class Caller(NamedTuple):
    definition: Definition
    # This is 0 for the changed function itself, and 1 for one that names it.
    distance: int


class Usage(NamedTuple):
    """A call in a test or a docstring."""

    call: Term
    receiver: Term | None = None
    expected: Term | None = None
    is_documented: bool = False


class Statement(NamedTuple):
    """A part of a function that runs, or does not, as one. It has run if any of its lines has."""

    # Its own code, without layout, comments or the statements inside it; and how deeply it is nested.
    code: str
    depth: int
    first: int
    last: int


class Declared(NamedTuple):
    classes: frozenset[str] = frozenset()
    private_members: frozenset[str] = frozenset()


class Version(ABC):
    """The project before or after the change, in one language. A file that cannot be parsed raises InvalidInput."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = files
        self.outline = cache(lambda path: Outline(self._definitions(path)))
        self.declared = cache(self._declared)

    def source(self, path: str) -> str:
        check_file_size(path, len(self.files.get(path, b"")))
        return text_of(self.files, path)

    def own_sources(self, first: str) -> list[str]:
        """Returns the paths in the language of `first`, from that one on, less tests and installed packages."""
        alike = (path for path in self.files if language_of(path) and path.endswith(".py") == first.endswith(".py"))
        own = (path for path in alike if not is_test(path) and "node_modules/" not in path)
        return sorted(own, key=lambda path: path != first)

    @abstractmethod
    def _definitions(self, path: str) -> Iterable[Definition]: ...

    @abstractmethod
    def _declared(self, path: str) -> Declared:
        """Returns what is declared at any depth of the file."""

    @abstractmethod
    def script(self, path: str) -> set[str]:
        """Returns the code of the statements that stand outside any function, and do more than define a name."""

    @abstractmethod
    def statements(self, definition: Definition) -> list[Statement]:
        """Returns the statements of a function's body, in order."""

    def needs_renderer(self, definition: Definition) -> bool:
        """Says whether the function's own code shows that it needs a renderer."""
        return False

    @abstractmethod
    def is_private(self, definition: Definition) -> bool:
        """Says whether only the project's own code is meant to call it."""

    @abstractmethod
    def parameter_names(self, definition: Definition) -> list[str]: ...

    def word_for(self, definition: Definition) -> str:
        """Returns a word that any other file which uses the definition must hold."""
        return definition.name.partition(".")[0]

    def aliases(self, definition: Definition, path: str) -> set[str]:
        """Returns other names that the file at `path` has for the definition."""
        return set()

    @abstractmethod
    def recipe(self, is_second_jail: bool) -> Recipe: ...

    @abstractmethod
    def recording(self, changed: Sequence[Definition], callers: Sequence[Caller], *, is_wide: bool) -> dict[str, Any]:
        """Returns the request that runs the tests which may reach these functions, or if `is_wide`, the next ones."""

    @abstractmethod
    def recipe_for_tests(self, request: Mapping[str, Any], packages: Mapping[str, bytes]) -> Recipe: ...

    def place(self, definition: Definition) -> tuple[str, list[str]]:
        """Returns the function's module, and the folders in which modules are looked for."""
        return definition.path, []

    @abstractmethod
    def signature(self, definition: Definition, steps: Sequence[str], jail: "Jail") -> dict[str, Any]:
        """Returns the function's kind, parameters, receiver, steps and imports. Raises NotLoaded."""

    @abstractmethod
    def usages(self, definition: Definition, name: str, imports: Imports) -> list[Usage]:
        """Returns the calls of `name`, which is the function's own or its class's.

        What they need is added to `imports`.
        """

    @abstractmethod
    def declarations(self, definition: Definition) -> str:
        """Returns the types that the function's heading names, without the code of any function."""

    @abstractmethod
    def test_file(self, definition: Definition, imports: Imports, lines: Sequence[str]) -> tuple[str, str]:
        """Returns the path and the source of a test with these lines. Empty if a test could not import it."""


def text_of(files: Mapping[str, bytes], path: str) -> str:
    return to_text(files.get(path, b"")) or ""
