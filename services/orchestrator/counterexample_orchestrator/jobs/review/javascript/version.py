"""A JavaScript or TypeScript project, before or after the change."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import cache, partial
from itertools import chain, count, zip_longest
from typing import Any

from tree_sitter import Node

from counterexample.errors import InvalidInput
from counterexample.inputs.node_modules import SPECIFIER, TEST_RUNNERS
from counterexample.inputs.source_paths import is_test, language_of
from counterexample_orchestrator.execution.programs import harnesses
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
from counterexample_orchestrator.jobs.review.javascript import markup, modules, probes, runner_config, syntax, usages
from counterexample_orchestrator.languages.javascript.signature import (
    CLASSES,
    declared,
    marks,
    name_of,
    parameter_nodes,
)
from counterexample_orchestrator.languages.protocol import Recipe
from counterexample_orchestrator.languages.scripts import OWN_FOLDER
from counterexample_orchestrator.languages.syntax import Edit, edited, parts, text
from counterexample_orchestrator.languages.typescript.hints import Hints

_FLAGS = "--max-old-space-size=768", "--no-warnings"
_TYPES = (*CLASSES, "type_alias_declaration", "interface_declaration", "enum_declaration")
_REQUIRED = re.compile(r"""\b(?:const|let|var)\s+([\w$]+|\{[\w$,:\s]*\})\s*=\s*require\(\s*["']([^"']+)["']\s*\)""")
_DECLARES_TESTS = re.compile(rb"\b(?:test|it|describe)\b[.\w]*\s*[(`]|\bassert\b|\btap\b")
_MOST_TEST_FILES, _MOST_RECORDED_FILES, _MOST_FURTHER_FILES, _MOST_HOPS = 20, 10, 40, 5


class ScriptVersion(Version):
    def __init__(
        self, files: Mapping[str, bytes], entries: Callable[[], Sequence[Definition]], tests: Sequence[str]
    ) -> None:
        """`entries` gives the functions that may be called. Only what they or the `tests` lead to is prepared."""
        super().__init__(files)
        self._entries, self._recorded_tests = entries, tests
        self._resolver = modules.Resolver(files)
        self._tree = cache(lambda path: syntax.parse(path, self.source(path)))
        self._links = cache(lambda path: modules.links_of(self._tree(path)[1])[0])
        self._recipe = cache(self._prepare)
        self._resolved = cache(self._resolve_imports)
        self._script = cache(self._script_of)
        self._probes = count()
        self._setup_files = [
            path for name in runner_config.setup_files(files) if (path := self._resolver.resolve(name, ""))
        ]

    def _definitions(self, path: str) -> Iterator[Definition]:
        return syntax.definitions(path, self._tree(path)[1])

    def _declared(self, path: str) -> Declared:
        return syntax.declared_in(self._tree(path)[1])

    def script(self, path: str) -> set[str]:
        return set(syntax.script(self._tree(path)[1]))

    def statements(self, definition: Definition) -> list[Statement]:
        return syntax.statements(definition.node)

    def needs_renderer(self, definition: Definition) -> bool:
        return any(markup.stand_ins(definition.node, self._from_packages(definition.path)))

    def recipe(self, is_second_jail: bool) -> Recipe:
        return self._recipe()

    def recording(self, changed: Sequence[Definition], callers: Sequence[Caller], *, is_wide: bool) -> dict[str, Any]:
        """The tests are those whose imports lead to a changed file, and first those that name the nearest callers."""
        paths, distances = {function.path for function in changed}, dict[str, int]()
        for definition, distance in sorted(callers, key=lambda caller: -caller.distance):
            distances |= dict.fromkeys((self.word_for(definition), called_as(definition)), distance)
        ranks, reached, setup = {}, dict[str, set[str]](), self._setup_files
        for path in self._tests():
            reached[path] = paths.intersection(self._imported([*setup, path]))
            if reached[path] and _DECLARES_TESTS.search(self.files[path]):
                words = Counter(re.findall(r"[\w$]+", f"{path} " * 9 + self.files[path].decode(errors="replace")))
                ranks[path] = -sum(min(words[word], 20) / 4**distance for word, distance in distances.items())
        best, bindings = sorted(ranks, key=ranks.__getitem__), Imports()
        # The changed files take turns, so that one with many tests does not crowd out another's.
        turns = zip_longest(*([test for test in best if path in reached[test]] for path in sorted(paths)))
        ranked = list(dict.fromkeys(filter(None, chain(*turns))))
        chosen = ranked[_MOST_RECORDED_FILES:_MOST_FURTHER_FILES] if is_wide else ranked[:_MOST_RECORDED_FILES]
        for path in reversed(chosen):
            with suppress(InvalidInput):
                bindings |= {name: place for name, place in self._bindings(path) if not is_test(place[0])}
        return {
            "tests": dict.fromkeys(chosen, ()),
            # A callback in a recorded call uses the names that its test file gave to the project's exports.
            "bindings": bindings,
            "setup_files": setup,
            "changed": [(function.path, function.first, function.last) for function in changed],
            "runners": TEST_RUNNERS.pattern,
        }

    def recipe_for_tests(self, request: Mapping[str, Any], packages: Mapping[str, bytes]) -> Recipe:
        return self._recipe_from(
            [*(setup := request["setup_files"]), *request["tests"]], lambda path: is_test(path) or path in setup
        )

    def is_private(self, definition: Definition) -> bool:
        if definition.owner and (
            definition.own_name.startswith(("_", "#"))
            or (definition.node and _marks_of(definition.node) & {"private", "protected"})
        ):
            return True
        return not self._exported_as(definition.path, definition.name.partition(".")[0])

    def parameter_names(self, definition: Definition) -> list[str]:
        return [re.split(r"[^\w$]", text(node).removeprefix("..."))[0] for node in parameter_nodes(definition.node)]

    def word_for(self, definition: Definition) -> str:
        name = definition.name.partition(".")[0]
        is_default = name == "default" or self._exported_as(definition.path, name) == "default"
        return posixpath.splitext(posixpath.basename(definition.path))[0] if is_default else name

    def aliases(self, definition: Definition, path: str) -> set[str]:
        exported = self._exported_as(definition.path, definition.name)
        return {alias for alias, place in self._bindings(path) if place == (definition.path, exported)}

    def signature(self, definition: Definition, steps: Sequence[str], jail: Jail) -> dict[str, Any]:
        hints, path, own = Hints(self._find), definition.path, _marks_of(definition.node)
        described: dict[str, Any] = {"parameters": hints.parameters(path, definition.node), "imports": hints.imports}
        described["returns"] = hints.returns(path, definition.node)
        if (
            not definition.owner
            or "static" in own
            or syntax.is_assigned_to_an_object(definition)
            or definition.own_name == "constructor"
        ):
            return described | {"kind": "constructor" if definition.own_name == "constructor" else "function"}
        members = (self.outline(path).definitions[f"{definition.owner}.{name}"] for name in steps)
        return described | {
            "kind": "property" if "get" in own else "method",
            "receiver": hints.instance(path, definition.owner),
            "steps": {
                member.own_name: hints.parameters(path, member.node)
                for member in members
                if _marks_of(member.node).isdisjoint(("static", "get", "async", "private", "protected"))
            },
        }

    def usages(self, definition: Definition, name: str, imports: Imports) -> list[Usage]:
        found = list(usages.documented(definition.documentation, name))
        for path in self._tests_of(definition):
            with suppress(InvalidInput):
                own = dict(self._bindings(path))
                # A namespace's member or an alias is still a call of the function.
                is_exported = name == definition.name
                aliases = [alias for alias, place in own.items() if is_exported and place == (definition.path, name)]
                for alias in dict.fromkeys([name, *aliases]):
                    found += usages.calls(self._tree(path)[1], alias)
                imports.update({alias: place for alias, place in own.items() if alias not in imports})
        is_method = definition.owner and name == definition.own_name
        return [
            usage if is_method and usage.receiver and usage.receiver.kind == "call" else usage._replace(receiver=None)
            for usage in found
        ]

    def declarations(self, definition: Definition) -> str:
        shown, wanted = dict[str, str](), [(definition.path, f"{definition.owner} {definition.heading}")]
        for path, source in wanted:
            for name in sorted(words_in(source) - shown.keys()):
                if (found := self._find(path, name)) and found[1].type in _TYPES and len(shown) < _MOST_TEST_FILES:
                    shown[name] = _without_bodies(found[1])
                    wanted.append((found[0], shown[name]))
        return "\n\n".join(shown.values())

    def test_file(self, definition: Definition, imports: Imports, lines: Sequence[str]) -> tuple[str, str]:
        stem, ending = posixpath.splitext(definition.path)
        is_module = language_of(definition.path) == "typescript" or self._links(definition.path).is_module
        wanted = {"assert": ("node:assert/strict", "default"), "test": ("node:test", "default")}
        for name in sorted(names_used(lines) & imports.keys()):
            path, own = imports[name]
            if path.startswith("node:"):
                wanted[name] = path, own
                continue
            if not (exported := self._exported_as(path, own)):
                return "", ""
            relative = posixpath.relpath(path, posixpath.dirname(definition.path) or ".")
            wanted[name] = (relative if relative.startswith("../") else f"./{relative}"), exported
        heading = [_import(name, *place, is_module) for name, place in wanted.items()]
        label = definition.name.replace(".", "-")
        body = [f'test("{definition.name}", async () => {{', *(f"  {line}" for line in lines), "});", ""]
        return f"{stem}.{label}.test{ending}", "\n".join([*heading, "", *body])

    def _exported_as(self, path: str, name: str) -> str:
        links, source = self._links(path), self.source(path)
        if name in ("default", "*"):
            return name
        if links.is_module:
            is_default = re.search(rf"export default {re.escape(name)}\b", source)
            return next(
                (exported for exported, local in links.exports if name in (local, exported)),
                "default" if is_default else name if links.stars and name not in self.outline(path).definitions else "",
            )
        word = re.escape(name)
        if re.search(rf"module\.exports\s*=\s*(?:(?:function|class)\s+)?{word}\b", source):
            return "default"
        return name if re.search(rf"exports\.{word}\s*=|module\.exports\s*=\s*\{{[\s\S]*\b{word}\b", source) else ""

    def _tests(self) -> list[str]:
        return [path for path in self.files if is_test(path) and language_of(path) in ("javascript", "typescript")]

    def _tests_of(self, definition: Definition) -> list[str]:
        word = (definition.owner or definition.name).encode()
        stem = posixpath.splitext(posixpath.basename(definition.path))[0].encode()
        return [path for path in self._tests() if (stem if word == b"default" else word) in self.files[path]][
            :_MOST_TEST_FILES
        ]

    def _bindings(self, path: str) -> Iterator[tuple[str, tuple[str, str]]]:
        """Returns what a file imports from the project."""
        listed = list(self._links(path).imports)
        for names, specifier in _REQUIRED.findall(self.source(path)):
            pairs = re.findall(r"([\w$]+)(?:\s*:\s*([\w$]+))?", names)
            listed += [(alias or name, specifier, name if names[0] == "{" else "default") for name, alias in pairs]
        for local, specifier, name in listed:
            if origin := self._resolver.resolve(specifier, path):
                yield local, (origin, name)

    def _from_packages(self, path: str) -> set[str]:
        return {name for name, specifier, _ in self._links(path).imports if not self._resolver.resolve(specifier, path)}

    def _acts_as_it_loads(self, importer: str, specifier: str) -> bool:
        with suppress(InvalidInput):
            if path := self._resolver.resolve(specifier, importer):
                return modules.reaches_beyond_itself(self._tree(path)[1])
        return False

    def _find(self, path: str, name: str, hops: int = _MOST_HOPS) -> tuple[str, Node] | None:
        with suppress(InvalidInput):
            root, links = self._tree(path)[1], self._links(path)
            name = dict(links.exports).get(name, name) if hops < _MOST_HOPS else name
            for node in map(declared, parts(root)):
                if node.type in (*_TYPES, "function_declaration") and name_of(node) == name:
                    return path, node
            stars = ((self._resolver.resolve(star, path), name) for star in links.stars)
            for origin, own in (*(place for local, place in self._bindings(path) if local == name), *stars):
                if origin and hops and (found := self._find(origin, own, hops - 1)):
                    return found
        return None

    def _resolve_imports(self, path: str) -> dict[str, str]:
        specifiers = (found.decode(errors="replace") for found in SPECIFIER.findall(self.files[path]))
        return {specifier: found for specifier in specifiers if (found := self._resolver.resolve(specifier, path))}

    def _imported(self, paths: Sequence[str]) -> list[str]:
        """Returns these files, and all of the project's that they lead to."""
        found = dict.fromkeys(paths)
        for path in (pending := list(found)):
            pending += [imported for imported in self._resolved(path).values() if imported not in found]
            found |= dict.fromkeys(self._resolved(path).values())
        return list(found)

    def _prepare(self) -> Recipe:
        """What the tests import is prepared too, since a recorded call goes through it."""
        entries = self._entries()
        tests = [
            *self._setup_files,
            *self._recorded_tests,
            *(path for entry in entries for path in self._tests_of(entry)),
        ]
        used = (path for path in self._imported([test for test in tests if test in self.files]) if path not in tests)
        return self._recipe_from([*(entry.path for entry in entries if entry.path in self.files), *used])

    def _recipe_from(self, starts: Sequence[str], is_hooked: Callable[[str], bool] = lambda _: False) -> Recipe:
        scripts = {path: self._script(path, is_hooked(path)) for path in self._imported(starts)}
        files = {**self.files, **{path: source for path, (source, _) in scripts.items()}}
        manifest = {path: entry for path, (_, entry) in scripts.items()}
        settings = {"modules": manifest, "constants": runner_config.constants(self.files, self._setup_files)}
        return Recipe("node", (*_FLAGS, f"{OWN_FOLDER}/review_harness.cjs"), {**files, **harnesses(__file__)}, settings)

    def _script_of(self, path: str, is_hooked: bool) -> tuple[bytes, dict[str, Any]]:
        """Returns the source that the harness loads, and its entry in the manifest."""
        try:
            (file, root), lines = self._tree(path), dict[int, set[int]]()
            if is_hooked:
                file, root = syntax.parse(path, edited(file.text, probes.hooked(root)))
            elif any(entry.path == path for entry in self._entries()):
                edits, lines = probes.probed(root, self._probes)
                file, root = syntax.parse(path, edited(file.text, edits))
            source, links = modules.script_of(
                file, root, self._from_packages(path), partial(self._acts_as_it_loads, path)
            )
        except InvalidInput as error:
            return b"", {"error": str(error)}
        entry = {"resolved": self._resolved(path), "is_test": is_hooked, **asdict(links)}
        return source.encode(), entry | {"probes": [(probe, sorted(numbers)) for probe, numbers in lines.items()]}


def _marks_of(function: Node) -> set[str]:
    is_field = function.parent and function.parent.type.endswith("field_definition")
    return marks(function) | (marks(function.parent) if function.parent and is_field else set())


def _without_bodies(node: Node) -> str:
    members = parts(node.child_by_field_name("body")) if node.type in CLASSES else []
    functions = (
        member.child_by_field_name("value") or member for member in members if name_of(member) != "constructor"
    )
    bodies = filter(None, (function.child_by_field_name("body") for function in functions))
    edits = [Edit(body.start_byte - node.start_byte, body.end_byte - node.start_byte, "{ … }") for body in bodies]
    return re.sub(r"\n\s*\n", "\n", edited(text(node), edits))


def _import(name: str, specifier: str, exported: str, is_module: bool) -> str:
    member = name if name == exported else f"{exported}{' as' if is_module else ':'} {name}"
    if is_module:
        names = {"default": name, "*": f"* as {name}"}.get(exported, f"{{ {member} }}")
        return f'import {names} from "{specifier}";'
    return f'const {name if exported in ("default", "*") else f"{{ {member} }}"} = require("{specifier}");'
