"""From a pull request's commits to the jobs that judge it. Whatever judges comes from the base branch."""

import posixpath
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from counterexample import binary_patches
from counterexample.errors import InvalidInput
from counterexample.inputs import changes
from counterexample.inputs.config import CONFIG, parse_config
from counterexample.inputs.patterns import matcher
from counterexample.inputs.projects import read_project
from counterexample.inputs.source_paths import UNREVIEWED_ENDINGS, VIRTUALENVS, is_in_virtualenv
from counterexample.integrations.github.clone import Clone, Tree
from counterexample.limits import check_file_size
from counterexample.v1.orchestrator_pb2 import Review, Verify
from counterexample.v1.sandbox_pb2 import File


class Commits(NamedTuple):
    fork: str  # where the pull request left the base branch
    base: str  # that branch's tip
    head: str


class Rules(NamedTuple):
    job: Verify
    # Changed by the pull request, and judged as they are on the base branch.
    kept: list[str]
    # Their lines are numbered differently in what is judged and in the pull request.
    shifted: set[str]


class Jobs:
    def __init__(self, clone: Clone, commits: Commits, name: str, scratch: Path, packages: Path | None) -> None:
        """`packages` is a trusted folder, whose virtualenv and node_modules the code may use."""
        self._clone, self._commits, self._name, self._scratch = clone, commits, name, scratch
        self._base, self._head = clone.tree(commits.base), clone.tree(commits.head)
        # Should that folder be a checkout of the head, its virtualenv could name any file of ours as a package's.
        self._packages = packages.resolve() if packages and not any(map(is_in_virtualenv, self._head)) else None
        self._config = {CONFIG: self._base[CONFIG]} if CONFIG in self._base else {}
        self._settings = self._read_settings()
        self._has_rules = bool(self._settings.get("rule")) or "concurrency" in self._settings
        self._is_excluded = matcher(self._strings("exclude"))

    def review(self) -> Review:
        """Gathers the change from the fork to the head, so that lines are numbered as the pull request shows them."""
        old, new = self._write("fork", self._clone.tree(self._commits.fork)), self._write("head", self._head)
        installed_in = str(self._packages) if self._packages else None
        review = changes.from_trees(
            str(old), str(new), name=self._name, base=self._commits.fork, installed_in=installed_in
        )
        if self._has_rules:  # They judge the languages that a review does not read.
            review.accept.extend(f"**/*{ending}" for ending in UNREVIEWED_ENDINGS)
        return review

    def rules(self) -> Rules | None:
        """Gathers the base branch, with what merging would do to its editable files."""
        if not self._has_rules:
            return None
        if not (merge := self._clone.merge(*self._commits)):
            raise InvalidInput("the pull request conflicts with its base branch; resolve that, and the rules will run")
        merged, folder = self._clone.tree(merge), self._write("base", self._base)
        for virtualenv in VIRTUALENVS:
            if self._packages and (self._packages / virtualenv).is_dir():
                (folder / virtualenv).symlink_to(self._packages / virtualenv)
        project = read_project(str(folder), is_commit=True)
        project.name, sent = self._name, {file.name: file.content for file in project.files}
        changed = sorted(path for path in {*self._base, *merged} if self._base.get(path) != merged.get(path))
        is_editable = self._editable()

        def applies(path: str) -> bool:
            is_link = any(tree[path].is_link for tree in (self._base, merged) if path in tree)
            return is_editable(path) and not is_link and (path in sent or path not in self._base)

        edited = list(filter(applies, changed))
        for path in (name for name in edited if name in merged):
            check_file_size(path, merged[path].size)
        contents = dict(self._clone.read({path: merged[path] for path in edited if path in merged}))
        # Whole files, since a text hunk is applied leniently and every byte must be kept.
        patch = "".join(binary_patches.section(path, sent.get(path), contents.get(path)) for path in edited).encode()
        check_file_size("the change to the editable files", len(patch))
        job = Verify(project=project, patch=File(name="pull-request.diff", content=patch) if patch else None)
        shifted = {
            path for path, entry in self._head.items() if (merged if applies(path) else self._base).get(path) != entry
        }
        return Rules(job, [path for path in changed if not applies(path)], shifted)

    def _editable(self) -> Callable[[str], bool]:
        """Matches the files that may be edited. The orchestrator decides this again, and rejects any other edit."""
        rules, gates = self._settings.get("rule"), self._settings.get("concurrency")
        tables = [rule for rule in rules if isinstance(rule, dict)] if isinstance(rules, list) else []
        named = [str(table.get("property", "")).rpartition(":")[0] for table in tables]
        named += [str(gates.get("oracle", ""))] if isinstance(gates, dict) else []
        judges = {CONFIG, *(posixpath.normpath(path.replace("\\", "/")) for path in named)}
        editable, protected = matcher(self._strings("editable")), matcher(self._strings("protected"))
        return lambda path: editable(path) and not (protected(path) or self._is_excluded(path) or path in judges)

    def _write(self, name: str, tree: Tree) -> Path:
        """Always with the base branch's config. A new pyvenv.cfg would have its folder left out as a virtualenv."""
        wanted = {
            path: entry
            for path, entry in tree.items()
            if not (path == CONFIG or is_in_virtualenv(path) or self._is_excluded(path))
            and (posixpath.basename(path) != "pyvenv.cfg" or path in self._base)
        }
        return self._clone.write(wanted | self._config, self._scratch / name)

    def _read_settings(self) -> dict[str, Any]:
        check_file_size(CONFIG, sum(entry.size for entry in self._config.values()))
        try:
            return parse_config(dict(self._clone.read(self._config)).get(CONFIG))
        except InvalidInput as error:
            raise InvalidInput(f"on the base branch, {error}") from None

    def _strings(self, key: str) -> list[str]:
        given = self._settings.get(key)
        return [pattern for pattern in given if isinstance(pattern, str)] if isinstance(given, list) else []
