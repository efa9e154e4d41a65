"""The project's modules as the harness loads them: without types, and with imports and exports listed beside them.

An entry of the manifest has `resolved`, the project's file for each specifier; its `probes` with their lines; and
for an ES module, `imports` as [name, specifier, its name there], `exports` as [name, expression], `stars`, and `loads`.
"""

import json
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tree_sitter import Node

from counterexample.inputs.source_paths import language_of
from counterexample_orchestrator.jobs.review.changes.outlines import text_of
from counterexample_orchestrator.jobs.review.javascript import markup, runner_config, syntax
from counterexample_orchestrator.languages.javascript.signature import declared, marks, name_of
from counterexample_orchestrator.languages.syntax import Edit, descendants, edited, parts, replace, text
from counterexample_orchestrator.languages.typescript.modules import values_used
from counterexample_orchestrator.spec.files import TextFile

_SUFFIXES = (".ts", ".js", ".tsx", ".jsx", ".mts", ".mjs", ".cts", ".cjs")
_ENDINGS = ("", *_SUFFIXES, *(f"/index{suffix}" for suffix in _SUFFIXES))
_SOURCES = ("src", "source")
_BUILT = re.compile(r"^(?:(?:dist|build|out|lib|es|esm|cjs|lib-?(?:esm?|cjs))(?:/|$))+")
_JSON_EXTRAS = re.compile(r'("(?:\\.|[^"\\])*")|//.*|/\*[\s\S]*?\*/|,(?=\s*[}\]])')
_TYPES = ("interface_declaration", "type_alias_declaration", "ambient_declaration", "function_signature")


class Resolver:
    """Finds modules as Node.js and bundlers do: endings, index files, aliases, and the packages of a workspace."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files

    def resolve(self, specifier: str, importer: str) -> str | None:
        folder = posixpath.dirname(importer)
        places = (
            [posixpath.join(folder, specifier)] if specifier.startswith(".") else self._aliased(specifier, importer)
        )
        for place in (entry for named in places for entry in self._entries(posixpath.normpath(named))):
            # TypeScript's imports name the files that it would be compiled to.
            sources = re.sub(r"\.([cm]?)js$", r".\1ts", place), re.sub(r"\.jsx?$", ".tsx", place)
            for candidate in (*sources, *(place + ending for ending in _ENDINGS)):
                if (path := candidate.removeprefix("./")) in self._files and language_of(path):
                    return path
        return None

    def _entries(self, place: str) -> Iterator[str]:
        """What is imported is often built from `src`, and then it is not in the repository."""
        yield place
        for folder, name, settings in self._settings:
            inside = posixpath.relpath(place, folder or ".")
            if name != "package.json" or not isinstance(settings, dict) or inside.startswith(".."):
                continue
            is_whole, own = inside in (".", "index", "index.js"), _BUILT.sub("", inside)
            entries = [*_targets(settings.get("main")), *_targets(settings.get("exports"), ".")] if is_whole else []
            entries += [f"{source}/{_BUILT.sub('', entry)}" for entry in (*entries, own) for source in _SOURCES]
            entries += _SOURCES if is_whole or (own != inside and "/" not in own) else ()
            yield from (posixpath.normpath(posixpath.join(folder, entry)) for entry in entries)

    def _aliased(self, specifier: str, importer: str) -> Iterator[str]:
        for pattern, target in self._runners_aliases:
            yield from _matching(specifier, pattern, [target])
        for folder, name, settings in self._settings:
            with suppress(AttributeError, TypeError):
                if name == "package.json" and settings.get("name") == specifier:
                    yield from (posixpath.join(folder, entry) for entry in ("src", settings.get("main", "."), "."))
                if name == "package.json":
                    yield from (posixpath.join(folder, path) for path in _inside_package(specifier, settings))
                options = settings.get("compilerOptions", {}) if importer.startswith(folder) else {}
                base = posixpath.join(folder, options.get("baseUrl", "."))
                for pattern, targets in options.get("paths", {}).items():
                    yield from (posixpath.join(base, path) for path in _matching(specifier, pattern, targets))
                yield from [posixpath.join(base, specifier)] if "baseUrl" in options else ()

    @cached_property
    def _runners_aliases(self) -> list[tuple[str, str]]:
        return list(runner_config.aliases(self._files))

    @cached_property
    def _settings(self) -> list[tuple[str, str, Any]]:
        found = []
        for path in sorted(self._files, key=len, reverse=True):
            folder, name = posixpath.split(path)
            if re.fullmatch(r"package\.json|[jt]sconfig.*\.json", name) and "node_modules" not in folder:
                with suppress(ValueError, RecursionError):
                    found.append((folder, name, json.loads(_JSON_EXTRAS.sub(r"\1", text_of(self._files, path)))))
        return found


def _matching(specifier: str, pattern: str, targets: Iterable[str]) -> Iterator[str]:
    if match := re.fullmatch(re.escape(pattern).replace(r"\*", "(.*)", 1), specifier):
        yield from (target.replace("*", "".join(match.groups())) for target in targets)


def _inside_package(specifier: str, package: Any) -> Iterator[str]:
    """Yields where `#name` or `package/part` may be, by the package's `imports` and `exports`."""
    part = "." + specifier.removeprefix(str(package.get("name")))
    for asked, table in ((specifier, package.get("imports")), (part, package.get("exports"))):
        for pattern, targets in table.items() if isinstance(table, dict) else ():
            yield from _matching(asked, pattern, _targets(targets))
    yield from [part] if part.startswith("./") else ()


def _targets(entry: object, subpath: str = "") -> list[str]:
    """Returns the paths in an entry of package.json, under whatever conditions."""
    if isinstance(entry, dict):
        inner = (value for key, value in entry.items() if key == subpath or not key.startswith("."))
        return [path for value in inner for path in _targets(value)]
    return [entry.removeprefix("./")] if isinstance(entry, str) else []


@dataclass
class Links:
    imports: list[tuple[str, str, str]] = field(default_factory=list)
    exports: list[tuple[str, str]] = field(default_factory=list)
    stars: list[str] = field(default_factory=list)
    loads: list[str] = field(default_factory=list)
    is_module: bool = False


def links_of(root: Node) -> tuple[Links, list[Edit]]:
    """Returns a file's imports and exports, and the edits that take them out of the source."""
    links, edits = Links(), list[Edit]()
    for node in parts(root):
        source = node.child_by_field_name("source")
        if node.type == "import_statement" and source:
            links.is_module = True
            links.imports += bindings_of(node)
            is_for_types = "type" in marks(node)
            links.loads += [] if is_for_types else [text(source)[1:-1]]
            edits.append(replace(node, ";"))
        elif node.type == "export_statement" and "=" not in marks(node):
            links.is_module = True
            edits += _export(node, links)
    for node in descendants(root) if links.is_module and re.search(rb"import\s*[.(]", root.text or b"") else ():
        if text(node) == "import.meta" and node.child_count:
            edits.append(replace(node, "meta$"))
        elif node.type == "import" and node.parent and node.parent.type == "call_expression":
            edits.append(replace(node, "(async (name) => require(name))"))
    return links, edits


def bindings_of(statement: Node) -> Iterator[tuple[str, str, str]]:
    specifier = text(statement.child_by_field_name("source"))[1:-1]
    for node in descendants(statement):
        names = [text(child).strip("'\"") for child in node.named_children if child.type in ("identifier", "string")]
        if node.type == "import_specifier":
            name = text(node.child_by_field_name("name")).strip("'\"")
            yield text(node.child_by_field_name("alias")) or name, specifier, name
        elif node.type in ("import_clause", "namespace_import") and names:
            yield names[0], specifier, "default" if node.type == "import_clause" else "*"


def _export(node: Node, links: Links) -> Iterator[Edit]:
    field, specifier = node.child_by_field_name, text(node.child_by_field_name("source"))[1:-1]
    is_default = "default" in marks(node)
    if declaration := field("declaration"):
        variables = [child for child in declaration.named_children if child.type == "variable_declarator"]
        names = [name for variable in variables or [declaration] for name in re.findall(r"[\w$]+", name_of(variable))]
        if declaration.type not in _TYPES:
            links.exports += [("default" if is_default else name, name) for name in names]
        yield Edit(node.start_byte, declaration.start_byte, ";")
        return
    if value := field("value"):
        links.exports.append(("default", "default$"))
        yield Edit(node.start_byte, value.start_byte, ";const default$ = ")
        yield Edit(node.end_byte, node.end_byte, ";")
        return
    yield replace(node, ";")
    listed = [part for part in descendants(node) if part.type in ("export_specifier", "namespace_export")]
    if specifier and not listed and "*" in marks(node):
        links.stars.append(specifier)
    for listed_name in listed:
        name = name_of(listed_name) or "*"
        exported = text(listed_name.named_children[-1]) if listed_name.named_children else name
        local = f"export${len(links.imports)}" if specifier else name
        links.imports += [(local, specifier, name)] if specifier else []
        links.exports.append((exported.strip("'\""), local))


def script_of(
    file: TextFile, root: Node, from_packages: Collection[str], acts_as_it_loads: Callable[[str], bool]
) -> tuple[str, Links]:
    """Raises InvalidInput for what needs a compiler. `acts_as_it_loads` is asked about a specifier."""
    is_typescript, written = language_of(file.name) == "typescript", root
    if stand_ins := list(markup.stand_ins(root, from_packages)):
        file, root = syntax.parse(file.name, edited(file.text, stand_ins))
    links, edits = links_of(root)
    source = edited(file.text, [*edits, *_marking_throws(root)])
    # As with tsc, an import that only types use is dropped.
    dropped = _unused(links, written) if is_typescript else set()
    if stand_ins:
        dropped |= {unused for unused in _unused(links, root) - dropped if not acts_as_it_loads(unused)}
    links.loads = [load for load in links.loads if load not in dropped]
    if is_typescript:
        from counterexample_orchestrator.languages.typescript.signature import to_javascript

        source = to_javascript(file._replace(text=source))
    return source, links


def _marking_throws(root: Node) -> Iterator[Edit]:
    """Each `throw` is marked, so that the harness knows a refusal of the project's own from an accident."""
    for node in descendants(root) if b"throw" in (root.text or b"") else ():
        outer = node.parent if node.type == "new_expression" else None
        while outer and outer.type == "parenthesized_expression":
            outer = outer.parent
        if outer and outer.type == "throw_statement":
            yield Edit(node.start_byte, node.start_byte, " thrown$(")
            yield Edit(node.end_byte, node.end_byte, ")")


def reaches_beyond_itself(root: Node) -> bool:
    """Says whether a top-level statement starts from an undeclared name, as `FORMATS.percent = "%"` does."""
    statements = [statement for statement in parts(root) if statement.type == "expression_statement"]
    first_words = {match[0] for statement in statements if (match := re.match(r"[\w$]+", text(statement)))}
    declarations = [declared(statement) for statement in parts(root) if statement not in statements]
    names = (name_of(part) for node in declarations for part in (node, *parts(node, "variable_declarator")))
    return bool(first_words - {*re.findall(r"[\w$]+", " ".join(names))})


def _unused(links: Links, root: Node) -> set[str]:
    used = values_used(root)
    return {specifier for _, specifier, _ in links.imports} - {
        origin for name, origin, _ in links.imports if name in used
    }
