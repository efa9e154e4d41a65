"""The languages whose functions and classes can be called. Each is a module here, named as in files.ENDINGS."""

from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.spec.signature import Module, Target
from counterexample_orchestrator.spec.values import Language

if TYPE_CHECKING:
    from counterexample_orchestrator.spec.spec import Spec


class Compilation(NamedTuple):
    language: str  # by the sandbox's name for it
    source: str  # which of the files
    options: tuple[str, ...] = ()
    # Where `options` add checks that slow the program down: those of the build whose time and memory count.
    plain_options: tuple[str, ...] | None = None


class Recipe(NamedTuple):
    """How to start a process that answers execution/wire.py's requests by calling the target."""

    # "python" or "node"; or empty, and the first argument is a tool of the compilation's language or a file it made.
    toolchain: str
    arguments: tuple[str, ...]
    files: Mapping[str, bytes]
    # Files of execution/harnesses, by the path that each is to have beside the others.
    harnesses: Mapping[str, str]
    settings: Mapping[str, object] = {}
    compilation: Compilation | None = None
    # Globals that only the file's driver code would have set.
    lost_names: frozenset[str] = frozenset()


class Support(Protocol):
    def parse(self, file: TextFile) -> Module:
        """Raises InvalidInput on a syntax error, unless a compiler will explain it better."""

    def recipe(self, target: Target, spec: "Spec") -> Recipe: ...


def support(language: Language) -> Support | None:
    """None for a language that has only programs on stdin. A parser loads only when its language is met."""
    name = f"{__name__}.{language}"
    return cast(Support, import_module(name)) if find_spec(name) else None
