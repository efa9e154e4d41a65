"""A Python project, before or after the change."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from counterexample.errors import InvalidInput
from counterexample.inputs.source_paths import needs_pytest
from counterexample.text_files import lossy_text
from counterexample_orchestrator.execution.programs import bytecode, harnesses
from counterexample_orchestrator.jobs.review.calling import names_used
from counterexample_orchestrator.jobs.review.changes.callers import called_as
from counterexample_orchestrator.jobs.review.changes.outlines import (
    Caller,
    Declared,
    Definition,
    Imports,
    Statement,
    Usage,
    Version,
    words_in,
)
from counterexample_orchestrator.jobs.review.jails import Jail
from counterexample_orchestrator.jobs.review.python import definitions, tests, usages
from counterexample_orchestrator.jobs.review.python.usages import Caller as TestFile
from counterexample_orchestrator.languages.protocol import Recipe
from counterexample_orchestrator.languages.scripts import OWN_FOLDER

_MOST_TEST_FILES, _MOST_USAGES = 20, 300
_VERSION_FILE = re.compile(r"""\b(?:version[-_]file|write_to)["']? *[=:] *["']((?:\w[\w-]*/)*\w+\.py)["']""")
_VERSION_MODULE = b"__version__ = version = '0.0.0'\n__version_tuple__ = version_tuple = (0, 0, 0)\n"
_HELPERS: Imports = {"islice": ("itertools", "islice"), "asyncio": ("asyncio", ""), "pytest": ("pytest", "")}


class PythonVersion(Version):
    def __init__(self, files: Mapping[str, bytes], libraries: Mapping[str, bytes]) -> None:
        super().__init__(files)
        self._libraries = libraries
        self._tree = cache(lambda path: definitions.parse(path, self.source(path)))

    def _definitions(self, path: str) -> Iterator[Definition]:
        return definitions.definitions(path, self.source(path).split("\n"), self._tree(path).body)

    def _declared(self, path: str) -> Declared:
        return Declared(frozenset(node.name for node in ast.walk(self._tree(path)) if isinstance(node, ast.ClassDef)))

    def script(self, path: str) -> set[str]:
        return set(definitions.script(self._tree(path).body))

    def statements(self, definition: Definition) -> list[Statement]:
        return list(definitions.statements(definition.node.body))

    def recipe(self, is_second_jail: bool) -> Recipe:
        arguments = f"{OWN_FOLDER}/review_harness.py", *["--second-jail"] * is_second_jail
        files = {**self.files, **self._libraries, **self._as_if_installed(), **harnesses(__file__)}
        return Recipe("python", arguments, {**files, **bytecode(__file__, OWN_FOLDER)})

    def recording(self, changed: Sequence[Definition], callers: Sequence[Caller], *, is_wide: bool) -> dict[str, Any]:
        chosen = tests.reaching(self.files, changed, callers, self._tree)
        chosen = tests.further(self.files, changed, chosen, self._tree) if is_wide else chosen
        documented = [
            (self.place(caller.definition)[0], name)
            for caller in sorted(callers, key=lambda caller: caller.distance)
            for name in (caller.definition.name * (">>>" in caller.definition.documentation), caller.definition.owner)
            if name and not is_wide and b">>>" in self.files[caller.definition.path]
        ]
        return {
            "tests": chosen,
            "test_files": tests.among(self.files),
            "needs_pytest": any(needs_pytest(self.files[path]) for path in chosen),
            "documented": list(dict.fromkeys(documented)),
            "changed": [(one.path, one.first, one.last, not self.is_private(one)) for one in changed],
            "roots": list(dict.fromkeys(root for one in changed for root in self.place(one)[1])),
        }

    def recipe_for_tests(self, request: Mapping[str, Any], packages: Mapping[str, bytes]) -> Recipe:
        recipe = self.recipe(False)
        return recipe._replace(files={**packages, **recipe.files} if request["tests"] else recipe.files)

    def is_private(self, definition: Definition) -> bool:
        """What a private module holds is public all the same if its package or a public module offers it."""
        if any(re.fullmatch(r"_(?!_\w+__$)\w*", part) for part in definition.name.split(".")):
            return True
        name, package = definition.name.partition(".")[0], str(PurePosixPath(definition.path).with_name("__init__.py"))
        is_hidden = any(re.match(r"_[^_]", part) for part in definition.path.split("/"))
        return is_hidden and not {name, "import *"} & {*re.findall(r"import \*|\w+", self.source(package))}

    def parameter_names(self, definition: Definition) -> list[str]:
        return [parameter.arg for parameter in (*definition.node.args.posonlyargs, *definition.node.args.args)]

    def word_for(self, definition: Definition) -> str:
        """A method may be called by a file that never names its class."""
        return called_as(definition)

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
        return jail.describe({"target": target | {"imports": {}, "sources": {}}, "steps": list(steps)})

    def usages(self, definition: Definition, name: str, imports: Imports) -> list[Usage]:
        module, outline = self.place(definition)[0], self.outline(definition.path)
        top, stem = module.split(".")[0], module.rpartition(".")[2]
        is_method = bool(definition.owner) and name == definition.own_name
        is_ours = None if is_method else lambda dotted: not {top, stem}.isdisjoint(dotted.split(".")[:-1])
        imported = {alias: place for alias, place in usages.imports_of(self._tree(definition.path)).items() if place[0]}
        defined = (defined_name.split(".")[0] for defined_name in outline.definitions)
        own = {top: (top, ""), **imported, **{alias: (module, alias) for alias in defined}}
        found = [
            usage._replace(is_documented=True)
            for usage in usages.documented(definition.documentation, own).calls(name, is_ours, imports)
        ]
        for kind in (declared for declared in self._classes(definition.path) if declared.name == definition.owner):
            found += usages.documented(ast.get_docstring(kind) or "", own).calls(name, is_ours, imports)
        for caller in self._tests_with(name, definition.owner.rpartition(".")[2]):
            found += islice(caller.calls(name, is_ours, imports), _MOST_USAGES)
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
            alias = f"\n{name} = {attribute}" if "." in attribute else f" as {name}"
            heading.append(statement + alias * ("." in attribute or origin != name))
        label = re.sub(r"\W+|_+", "_", definition.name.lower()).replace("__", "_").strip("_")
        source = "\n".join([*sorted(heading), "", "", f"def test_{label}():", *(f"    {line}" for line in lines), ""])
        return f"tests/test_{label}_regression.py", source

    def _as_if_installed(self) -> dict[str, bytes]:
        """A package may read its own version as it loads, from metadata or from a file that its build writes."""
        settings = lossy_text(self.files.get("pyproject.toml", b"") + self.files.get("setup.py", b""))
        written = {path: _VERSION_MODULE for path in _VERSION_FILE.findall(settings) if path not in self.files}
        names = {found[1] for path in self.files if (found := re.fullmatch(r"(?:src/)?(\w+)/__init__\.py", path))}
        names |= {*re.findall(r'(?m)^name *= *"([\w.-]+)"', settings)[:1]}
        for name in names:
            folder = f"{OWN_FOLDER}/{re.sub(r'[.-]', '_', name)}-0.0.0.dist-info"
            written[f"{folder}/METADATA"] = f"Name: {name}\nVersion: 0.0.0\n".encode()
        return written

    def _is_namespace(self, root: PurePosixPath, path: str) -> bool:
        """A folder that is no namespace package holds scripts, which import each other by their bare names."""
        dotted = re.escape(".".join(root.parts[root.parts[0] == "src" :]))
        return bool(dotted and re.search(rf"^\s*(?:from \.|(?:from|import) {dotted}\b)", self.source(path), re.M)) or (
            root != PurePosixPath("src") and root == PurePosixPath(path).parent and not self._imports_a_sibling(path)
        )

    def _imports_a_sibling(self, path: str) -> bool:
        folder = PurePosixPath(path).parent
        return any(f"{folder}/{module}.py" in self.files for module, _ in usages.imports_of(self._tree(path)).values())

    def _classes(self, path: str) -> list[ast.ClassDef]:
        with suppress(InvalidInput):
            return [statement for statement in self._tree(path).body if isinstance(statement, ast.ClassDef)]
        return []

    def _neighbours(self, path: str) -> list[str]:
        stems = {module.rpartition(".")[2] for module, _ in usages.imports_of(self._tree(path)).values()}
        return [*(path for path in self.files if path.endswith(".py") and PurePosixPath(path).stem in stems), path]

    def _tests_with(self, *words: str) -> Iterator[TestFile]:
        paths = [path for path in tests.among(self.files) if all(word.encode() in self.files[path] for word in words)]
        for path in paths[:_MOST_TEST_FILES]:
            with suppress(InvalidInput):
                shared = str(PurePosixPath(path).with_name("conftest.py"))
                conftest = self._tree(shared)
                yield TestFile(self._tree(path), usages.fixtures_of(conftest), usages.imports_of(conftest))
