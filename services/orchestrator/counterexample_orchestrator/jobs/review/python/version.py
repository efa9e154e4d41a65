"""A Python project, before or after the change."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from counterexample.errors import InvalidInput
from counterexample.inputs.source_paths import is_test
from counterexample.limits import check_file_size
from counterexample_orchestrator.jobs.review.calling import names_used
from counterexample_orchestrator.jobs.review.jails import Jail
from counterexample_orchestrator.jobs.review.outlines import (
    Declared,
    Definition,
    Imports,
    Outline,
    Statement,
    Usage,
    text_of,
    words_in,
)
from counterexample_orchestrator.jobs.review.python import definitions, usages
from counterexample_orchestrator.jobs.review.python.statements import statements
from counterexample_orchestrator.jobs.review.python.usages import Caller
from counterexample_orchestrator.languages.protocol import Recipe
from counterexample_orchestrator.languages.scripts import OWN_FOLDER

_HARNESSES = ("review_harness.py", "review_effects.py", "review_values.py", "review_hints.py")
_MOST_TEST_FILES, _MOST_USAGES = 20, 300
_HELPERS: Imports = {"islice": ("itertools", "islice"), "asyncio": ("asyncio", ""), "pytest": ("pytest", "")}


class PythonVersion:
    def __init__(self, files: Mapping[str, bytes], libraries: Mapping[str, bytes]) -> None:
        self.files = files
        self._libraries = libraries
        self._trees: dict[str, ast.Module] = {}
        self._outlines: dict[str, Outline] = {}
        self._declared: dict[str, Declared] = {}

    def outline(self, path: str) -> Outline:
        if path not in self._outlines:
            lines = text_of(self.files, path).split("\n")
            self._outlines[path] = Outline(definitions.definitions(path, lines, self._tree(path).body))
        return self._outlines[path]

    def declared(self, path: str) -> Declared:
        if path not in self._declared:
            classes = (node.name for node in ast.walk(self._tree(path)) if isinstance(node, ast.ClassDef))
            self._declared[path] = Declared(frozenset(classes))
        return self._declared[path]

    def statements(self, definition: Definition) -> list[Statement]:
        return list(statements(definition.node.body))

    def needs_renderer(self, definition: Definition) -> bool:
        return False

    def recipe(self, is_second_jail: bool) -> Recipe:
        harnesses = {f"{OWN_FOLDER}/{name}": name for name in _HARNESSES}
        arguments = f"{OWN_FOLDER}/{_HARNESSES[0]}", *["--witness"] * is_second_jail
        return Recipe("python", arguments, {**self.files, **self._libraries}, harnesses)

    def place(self, definition: Definition) -> tuple[str, list[str]]:
        """A module is named from above its outermost package.

        A folder with no __init__.py is a package too, if it can be one.
        """
        path = PurePosixPath(definition.path)
        root = path.parent
        while root.name.isidentifier() and f"{root}/__init__.py" in self.files:
            root = root.parent
        start = root
        if root.name and all(map(str.isidentifier, root.parts)) and self._is_namespace(root, definition.path):
            start = PurePosixPath("src" if root.parts[0] == "src" else ".")
        parts = path.relative_to(start).with_suffix("").parts
        module = ".".join(parts[:-1] if parts[-1] == "__init__" and len(parts) > 1 else parts)
        return module, list(dict.fromkeys([str(start), str(root), ".", "src"]))

    def signature(self, definition: Definition, steps: Sequence[str], jail: Jail) -> dict[str, Any]:
        module, roots = self.place(definition)
        target = {"path": definition.path, "module": module, "roots": roots, "function": definition.name}
        return jail.describe({"target": target | {"imports": {}, "oracle": ""}, "steps": list(steps)})

    def usages(self, definition: Definition, name: str, imports: Imports) -> list[Usage]:
        module, outline = self.place(definition)[0], self.outline(definition.path)
        top, stem = module.split(".")[0], module.rpartition(".")[2]
        is_method = bool(definition.owner) and name == definition.own_name
        is_ours = None if is_method else lambda dotted: not {top, stem}.isdisjoint(dotted.split(".")[:-1])
        own = {definition.split(".")[0]: (module, definition.split(".")[0]) for definition in outline.definitions}
        own = {
            top: (top, ""),
            **own,
            **{
                name: place
                for name, place in usages.imports_of(self._tree(definition.path)).items()
                if place[0] and name not in own
            },
        }
        found = [
            usage._replace(is_documented=True)
            for usage in usages.documented(definition.documentation, own).calls(name, is_ours, imports)
        ]
        for kind in (declared for declared in self._classes(definition.path) if declared.name == definition.owner):
            found += usages.documented(ast.get_docstring(kind) or "", own).calls(name, is_ours, imports)
        for caller in self._tests_with(name, definition.owner.rpartition(".")[2]):
            found += (
                usage for usage, _ in zip(caller.calls(name, is_ours, imports), range(_MOST_USAGES), strict=False)
            )
        return found

    def declarations(self, definition: Definition) -> str:
        wanted, shown = words_in(f"{definition.owner} {definition.heading}"), dict[str, str]()
        classes = [declared for path in self._neighbours(definition.path) for declared in self._classes(path)]
        for _ in range(2):  # and the types of their fields
            shown |= {
                declared.name: definitions.without_bodies(declared) for declared in classes if declared.name in wanted
            }
            wanted = words_in(" ".join(shown.values())) - shown.keys()
        return "\n\n".join(shown.values())

    def test_file(self, definition: Definition, imports: Imports, lines: Sequence[str]) -> tuple[str, str]:
        known, heading = {**_HELPERS, **imports}, []
        for name in sorted(names_used(lines) & known.keys()):
            module, attribute = known[name]
            origin = attribute.split(".")[0] or module
            statement = f"from {module} import {origin}" if attribute else f"import {module}"
            heading.append(
                f"{statement}\n{name} = {attribute}"
                if "." in attribute
                else statement
                if origin == name
                else f"{statement} as {name}"
            )
        label = re.sub(r"\W+|_+", "_", definition.name.lower()).replace("__", "_").strip("_")
        source = "\n".join([*sorted(heading), "", "", f"def test_{label}():", *(f"    {line}" for line in lines), ""])
        return f"tests/test_{label}_regression.py", source

    def _is_namespace(self, root: PurePosixPath, path: str) -> bool:
        """A folder that is no namespace package holds scripts, which import each other by their bare names."""
        dotted = re.escape(".".join(root.parts[root.parts[0] == "src" :]))
        return bool(
            dotted and re.search(rf"^\s*(?:from \.|(?:from|import) {dotted}\b)", text_of(self.files, path), re.M)
        ) or (root != PurePosixPath("src") and root == PurePosixPath(path).parent and not self._imports_a_sibling(path))

    def _imports_a_sibling(self, path: str) -> bool:
        folder = PurePosixPath(path).parent
        return any(f"{folder}/{module}.py" in self.files for module, _ in usages.imports_of(self._tree(path)).values())

    def _tree(self, path: str) -> ast.Module:
        if path not in self._trees:
            check_file_size(path, len(self.files.get(path, b"")))
            self._trees[path] = definitions.parse(path, text_of(self.files, path))
        return self._trees[path]

    def _classes(self, path: str) -> list[ast.ClassDef]:
        with suppress(InvalidInput):
            return [statement for statement in self._tree(path).body if isinstance(statement, ast.ClassDef)]
        return []

    def _neighbours(self, path: str) -> list[str]:
        stems = {module.rpartition(".")[2] for module, _ in usages.imports_of(self._tree(path)).values()}
        return [*(path for path in self.files if path.endswith(".py") and PurePosixPath(path).stem in stems), path]

    def _tests_with(self, *words: str) -> Iterator[Caller]:
        tests = [path for path in self.files if path.endswith(".py") and is_test(path)]
        paths = [path for path in tests if all(word.encode() in self.files[path] for word in words)]
        for path in paths[:_MOST_TEST_FILES]:
            with suppress(InvalidInput):
                shared = str(PurePosixPath(path).with_name("conftest.py"))
                conftest = self._tree(shared)
                yield Caller(self._tree(path), usages.fixtures_of(conftest), usages.imports_of(conftest))
