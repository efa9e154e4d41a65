"""A change, gathered for a review: from a git repository or from two folders. No project code is run."""

import hashlib
import os
import posixpath
from collections.abc import Iterable, Mapping
from pathlib import Path

from counterexample.errors import InvalidInput
from counterexample.inputs import dependencies
from counterexample.inputs.config import CONFIG
from counterexample.inputs.gathering import Folder, Selection
from counterexample.inputs.git import Blob, Repository
from counterexample.inputs.source_paths import is_in_virtualenv, language_of
from counterexample.limits import MAX_FILE_BYTES, check_project_size
from counterexample.text_files import as_text
from counterexample.v1.orchestrator_pb2 import Review

Files = Mapping[str, bytes]

_LFS_POINTER = b"version https://git-lfs."


class _Choice:
    """Chooses the files that are sent, by the config's `include` and `exclude`."""

    def __init__(self, name: str, config: bytes | None) -> None:
        self.name, self.config = as_text(name), config
        self._selection = Selection(config)
        self.is_excluded = self._selection.is_excluded

    def of(self, sizes: Iterable[tuple[str, int]]) -> list[str]:
        """Returns the paths to send, without large data unless it is asked for. Raises InvalidInput past the limits."""
        chosen, total = [], 0
        for path, size in sizes:
            is_large_data = size > MAX_FILE_BYTES and not language_of(path) and not self._selection.is_included(path)
            if path.isprintable() and self._selection.sends(path) and not is_large_data:
                chosen.append(path)
                check_project_size(self.name, len(chosen), total := total + size)
        return chosen


def from_repository(
    folder: str, base: str, *, head: str | None = None, staged: bool = False, config_from_base: bool = False
) -> Review:
    """Gathers the change from where `base` and the head parted, to `head`, the index, or else the working tree.

    The config is that of the base if so asked, or else the change's own.
    """
    if head is not None and staged:
        raise InvalidInput("pass only one of --head and --staged")
    repository = Repository(folder)
    root, old_tree = repository.root, dict[str, Blob]()
    if base != "HEAD" or repository.has_commits:  # before the first commit, all is new
        commit = repository.commit(base)
        old_tree = repository.tree(repository.fork_point(commit, repository.commit(head or "HEAD")))
    index = repository.index()
    new_tree = repository.tree(repository.commit(head)) if head is not None else index if staged else None
    judging = repository.tree(repository.commit(base)) if config_from_base else new_tree
    config = _config_in(root) if judging is None else _config_of(repository, judging)
    choice = _Choice(root.name, config)
    if new_tree is None:
        new = _read_folder(root, Folder(root, config).paths(), choice)
    else:
        new = _read_tree(repository, new_tree, choice)
    # What git does not hold, such as a submodule or a generated file, is the same on both sides.
    listed = set(repository.working_paths()) if new_tree is None else new.keys()
    outside = {path: content for path, content in new.items() if path not in listed}
    review = _review(outside | _read_tree(repository, old_tree, choice, new), new, choice, base)
    review.chosen_by.extend(["--head", head] if head is not None else ["--staged"] * staged)
    review.chosen_by.extend(["--config-from-base"] * config_from_base)
    # A virtualenv that the change itself brings could name any file of this machine as a package's.
    has_own_packages = not any(map(is_in_virtualenv, index))
    dependencies.add(review, root, choice.is_excluded, trusts_virtualenv=has_own_packages)
    return review


def from_trees(
    base_folder: str, head_folder: str, *, name: str = "", base: str = "base", installed_in: str | None = None
) -> Review:
    """Gathers the change between two folders.

    Each folder holds a commit's files, so no .gitignore in it hides any. The config is the base's.

    `installed_in` is a trusted folder with the project's .venv and node_modules.
    """
    roots = Path(base_folder), Path(head_folder)
    if missing := next((root for root in roots if not root.is_dir()), None):
        raise InvalidInput(f"{missing} is not a folder")
    choice = _Choice(name or head_folder, _config_in(roots[0]))
    old, new = (_read_folder(root, Folder(root, choice.config, is_commit=True).paths(), choice) for root in roots)
    review = _review(old, new, choice, base)
    if installed_in:
        dependencies.add(review, Path(installed_in), choice.is_excluded, trusts_virtualenv=True)
    return review


def from_one_file(root: Path, path: str) -> Review:
    """Gathers a folder as if only the file at `path` were new."""
    choice = _Choice(root.name, _config_in(root))
    files = _read_folder(root, Folder(root, choice.config).paths(), choice)
    if path not in files:
        raise InvalidInput(f"{path} is ignored or excluded in {root}; name it with `include` in {CONFIG}")
    review = _review({name: content for name, content in files.items() if name != path}, files, choice, "")
    dependencies.add(review, root, choice.is_excluded, trusts_virtualenv=True)
    return review


def _review(old: Files, new: Files, choice: _Choice, base: str) -> Review:
    review = Review(base=as_text(base), added=sorted(new.keys() - old.keys()))
    review.project.name = choice.name
    if choice.config is not None:
        review.config.name, review.config.content = CONFIG, choice.config
    for path in sorted(new):
        review.project.files.add(name=path, content=new[path])
    for path, content in sorted(old.items()):
        # A checkout may convert line endings, and put a large file in its pointer's place.
        is_as_stored = path in new and (
            content == new[path] or content == new[path].replace(b"\r\n", b"\n") or content.startswith(_LFS_POINTER)
        )
        if not is_as_stored:
            review.old_files.add(name=path, content=content)
    sent = [*review.project.files, *review.old_files]
    check_project_size(choice.name, len(sent), sum(len(file.content) for file in sent))
    return review


def _config_in(root: Path) -> bytes | None:
    return _read_folder(root, [CONFIG], _Choice(CONFIG, None)).get(CONFIG)


def _config_of(repository: Repository, tree: Mapping[str, Blob]) -> bytes | None:
    return _read_tree(repository, {CONFIG: tree[CONFIG]} if CONFIG in tree else {}, _Choice(CONFIG, None)).get(CONFIG)


def _read_folder(root: Path, paths: Iterable[str], choice: _Choice) -> dict[str, bytes]:
    links, sizes, real_root = {}, [], root.resolve()
    try:
        for path in paths:
            place = root / path
            if place.is_symlink():
                links[path] = os.readlink(place)
            elif place.is_file() and place.resolve() == real_root / path:
                sizes.append((path, place.stat().st_size))
        files = {path: (root / path).read_bytes() for path in choice.of(sizes)}
    except OSError as error:
        raise InvalidInput(f"cannot read {error.filename}: {error.strerror}; leave it out with `exclude`") from None
    return _with_links(files, links, choice)


def _read_tree(
    repository: Repository, tree: Mapping[str, Blob], choice: _Choice, known: Files | None = None
) -> dict[str, bytes]:
    """Reads a tree's files, taking those that are unchanged from `known`."""
    files = {path: known[path] for path, blob in tree.items() if known and _holds(blob, known.get(path))}
    rest = {path: blob for path, blob in tree.items() if path not in files}
    sizes = repository.sizes(rest.values())
    chosen = choice.of((path, sizes[blob.id]) for path, blob in rest.items() if blob.id in sizes)
    contents = repository.contents(rest[path] for path in chosen)
    files |= {path: contents[rest[path].id] for path in chosen if not rest[path].is_link}
    links = {path: os.fsdecode(contents[rest[path].id]) for path in chosen if rest[path].is_link}
    return _with_links(files, links, choice)


def _holds(blob: Blob, content: bytes | None) -> bool:
    if content is None or blob.is_link:
        return False
    kind = "sha1" if len(blob.id) == 40 else "sha256"
    return hashlib.new(kind, b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest() == blob.id


def _with_links(files: dict[str, bytes], links: Mapping[str, str], choice: _Choice) -> dict[str, bytes]:
    """Adds each link to a file that is sent anyway, so that none leads to a secret."""
    targets = {path: posixpath.normpath(posixpath.join(posixpath.dirname(path), to)) for path, to in links.items()}
    shown = choice.of((path, len(files[target])) for path, target in targets.items() if target in files)
    return files | {path: files[targets[path]] for path in shown}
