"""A few commits of a stranger's repository.

Nothing is checked out by git, so no hook, filter or attribute acts. GitHub's archives would not do: a pull request
could hide files from them with `export-ignore`.
"""

import base64
import os
import posixpath
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from counterexample.errors import InvalidInput, NotReady, Unavailable

MAX_FILES, MAX_BYTES, MAX_SECONDS = 100_000, 512 << 20, 300

_LINK, _SUBMODULE = "120000", "160000"
_LONGEST_LISTING = 32 << 20
_PASSED_ON = ("path", "http_proxy", "https_proxy", "no_proxy", "ssl_cert_file", "ssl_cert_dir", "git_ssl_cainfo")
_SETTINGS = {
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ALLOW_PROTOCOL": "http:https",
    **{f"GIT_{role}_{part}": "counterexample" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")},
}


class Entry(NamedTuple):
    blob: str
    size: int
    is_link: bool


Tree = Mapping[str, Entry]


class Clone:
    def __init__(self, folder: Path, checkpoint: Callable[[], None]) -> None:
        """`checkpoint` is called while git works, and may raise to stop it."""
        self._folder, self._checkpoint = folder, checkpoint
        folder.mkdir()
        self._git("init", "--quiet", "--bare", "--template=")

    def fetch(self, url: str, token: str, commits: Iterable[str]) -> None:
        """The token is in the environment of this one command, and never on disk or among its arguments."""
        header = f"Authorization: Basic {base64.b64encode(f'x-access-token:{token}'.encode()).decode()}"
        config = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": f"http.{url}.extraHeader", "GIT_CONFIG_VALUE_0": header}
        flags = ("--quiet", "--depth=1", "--no-tags", "--no-auto-gc", "--keep")
        self._git("fetch", *flags, "--", url, *dict.fromkeys(commits), settings=config)

    def merge(self, fork: str, base: str, head: str) -> str | None:
        """Returns the tree that merging would give, or None on a conflict.

        The clone has no history, so one is made up.
        """
        if fork == base:
            return head
        root = self._commit(fork)
        sides = self._commit(base, "-p", root), self._commit(head, "-p", root)
        tree, *conflicts = self._git("merge-tree", "--write-tree", "--name-only", *sides, also_fine=1).split()
        return None if conflicts else tree.decode()

    def tree(self, name: str) -> Tree:
        """Lists a commit's files, without submodules and without names that could not be written safely."""
        entries = {}
        for record in self._git("ls-tree", "-r", "-l", "-z", name, most=_LONGEST_LISTING).split(b"\0")[:-1]:
            facts, _, path = os.fsdecode(record).partition("\t")
            mode, _, blob, size = facts.split()
            if mode != _SUBMODULE and not {"", ".", "..", ".git"} & set(path.lower().split("/")):
                entries[path] = Entry(blob, int(size), mode == _LINK)
        return entries

    def read(self, tree: Tree) -> Iterator[tuple[str, bytes]]:
        if len(tree) > MAX_FILES or sum(entry.size for entry in tree.values()) > MAX_BYTES:
            raise _too_large()
        asked = "".join(f"{entry.blob}\n" for entry in tree.values()).encode()
        with tempfile.TemporaryFile(dir=self._folder) as output:
            self._run(("cat-file", "--batch"), output.fileno(), asked, {}, 0, 2 * MAX_BYTES)
            output.seek(0)
            for path, entry in tree.items():
                output.readline()
                yield path, output.read(entry.size + 1)[:-1]

    def write(self, tree: Tree, folder: Path) -> Path:
        """Writes out a tree, keeping a link only if it leads straight to one of its files or folders."""
        links = {}
        try:
            folder.mkdir()
            # A broken one, so that no later git command here takes the tree's own files for a repository's settings.
            (folder / ".git").touch()
            for path, content in self.read(tree):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                if tree[path].is_link:
                    links[path] = posixpath.normpath(posixpath.join(posixpath.dirname(path), os.fsdecode(content)))
                else:
                    (folder / path).write_bytes(content)
            inside = {path: to for path, to in links.items() if to.split("/")[0] not in ("", "..")}
            for path, target in [(path, to) for path, to in inside.items() if os.path.exists(folder / to)]:
                (folder / path).symlink_to(os.path.relpath(folder / target, (folder / path).parent))
        except OSError as error:
            raise InvalidInput(f"the repository's files cannot be written out: {error.strerror}") from None
        return folder

    def _commit(self, like: str, *parents: str) -> str:
        return self._git("commit-tree", *parents, "-m", "side", f"{like}^{{tree}}").decode().strip()

    def _git(self, *words: str, settings: Mapping[str, str] = {}, also_fine: int = 0, most: int = MAX_BYTES) -> bytes:
        with tempfile.TemporaryFile(dir=self._folder.parent) as output:
            self._run(words, output.fileno(), b"", settings, also_fine, most)
            output.seek(0)
            return output.read()

    def _run(
        self, words: tuple[str, ...], output: int, given: bytes, settings: Mapping[str, str], also_fine: int, most: int
    ) -> None:
        inherited = {name: value for name, value in os.environ.items() if name.lower() in _PASSED_ON}
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
            stdin.write(given)
            stdin.seek(0)
            try:
                git = subprocess.Popen(
                    ["git", f"--git-dir={self._folder}", *words],
                    cwd=self._folder,
                    env={**inherited, **_SETTINGS, **settings},
                    stdin=stdin,
                    stdout=output,
                    stderr=stderr,
                    start_new_session=True,
                )
            except FileNotFoundError:
                raise NotReady("git is not installed; checking a pull request needs version 2.38 or newer") from None
            try:
                self._supervise(git, output, most)
            finally:
                if git.poll() is None:
                    os.killpg(git.pid, signal.SIGKILL)
                    git.wait()
            if git.returncode not in (0, also_fine):
                stderr.seek(0)
                raise Unavailable(f"git {words[0]} failed: {stderr.read(500).decode(errors='replace').strip()}")

    def _supervise(self, git: subprocess.Popen[bytes], output: int, most: int) -> None:
        deadline = time.monotonic() + MAX_SECONDS
        while git.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                git.wait(0.25)
            self._checkpoint()
            if os.fstat(output).st_size > most or self._fetched() > MAX_BYTES:
                raise _too_large()
            if time.monotonic() > deadline:
                raise Unavailable(f"git took more than {MAX_SECONDS} s")

    def _fetched(self) -> int:
        with suppress(FileNotFoundError):  # a pack is renamed once it is whole
            return sum(pack.stat().st_size for pack in self._folder.glob("objects/pack/*"))
        return 0


def _too_large() -> InvalidInput:
    return InvalidInput(f"the repository is over the limit of {MAX_FILES:,} files and {MAX_BYTES >> 20} MiB")
