"""A language together with the tools that it was found to work with, and how its commands start."""

import re
import shlex
import shutil
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from counterexample.text_files import as_utf8
from counterexample_sandbox import oneshot
from counterexample_sandbox.jail.client import Jail, JailError
from counterexample_sandbox.jail.enter import SYSTEM_PATH
from counterexample_sandbox.jail.messages import MIB, Launch, Limits
from counterexample_sandbox.jail.trees import Tree
from counterexample_sandbox.languages.catalogue import Language

_SHELL = shutil.which("bash", path=SYSTEM_PATH) or "/bin/sh"
_PLAIN_WORDS = re.compile(r"[\w./:+=, -]*")
_BESIDE_THE_HEAP = 32 * MIB
_SCRIPTS = ("compile", "run")


class Installed(NamedTuple):
    language: Language
    tools: Mapping[str, str]  # each one's path
    readable: list[str]
    environment: dict[str, str]
    compiler_cache: Tree

    @property
    def name(self) -> str:
        return self.language.name

    def files(self, source: bytes, additional: Tree) -> Tree:
        """What a submission's folder starts with."""
        name = self.language.source_file
        if name is None:
            scripts = {script: additional.get(f"{script}.sh", additional.get(script)) for script in _SCRIPTS}
            return additional | {script: _cleaned(text) for script, text in scripts.items() if isinstance(text, bytes)}
        own: Tree = {name: source if self.language.verbatim else _cleaned(source)}
        texts = [text for text in (own[name], *additional.values()) if isinstance(text, bytes)]
        words = [word.encode() for word in self.language.files_for]
        if not words or any(word in text for word in words for text in texts):
            own = {path: text.encode() for path, text in self.language.files.items()} | own
        taken = {path.partition("/")[0] for path in own}
        return {path: entry for path, entry in additional.items() if path.partition("/")[0] not in taken} | own

    def needs_compiling(self, files: Tree) -> bool:
        return self.language.compile is not None and (not self.language.is_project or "compile" in files)

    def compile(
        self, jail: Jail, files: Tree, options: str, limits: Limits, *, keep_cache: bool = False
    ) -> oneshot.Completed:
        assert self.language.compile
        cache = self.language.compiler_cache
        if cache:
            files = {
                path: file for path, file in files.items() if path.partition("/")[0] != cache
            } | self.compiler_cache
        dropped = (cache,) if cache and not keep_cache else ()
        command = with_limits(self.language.compile, limits).replace("%s", options)
        return self.execute(jail, command, files, limits, stderr="merged", collect_all_but=dropped)

    def run(
        self, jail: Jail, files: Tree, arguments: str, limits: Limits, stdin: bytes, stderr: oneshot.Stderr
    ) -> oneshot.Completed:
        command = f"{with_limits(self.language.run, limits)} {arguments}"
        done, sign = self.execute(jail, command, files, limits, stdin, stderr), self.language.out_of_memory
        has_crashed = done.ending.reason == "signalled" or done.ending.exit_code
        if sign and has_crashed and sign.encode() in (done.stdout if stderr == "merged" else done.stderr):
            return done._replace(ending=done.ending._replace(reason="memory_limit"))
        return done

    def execute(
        self,
        jail: Jail,
        command: str,
        files: Tree,
        limits: Limits,
        stdin: bytes = b"",
        stderr: oneshot.Stderr = "merged",
        collect_all_but: tuple[str, ...] | None = None,
    ) -> oneshot.Completed:
        """Only a command that needs a shell pays for one. The shell also explains a program that cannot start."""
        program, _, rest = command.partition(" ")
        path = self.tools.get(program)
        script = f"{shlex.quote(path)} {rest}" if path else command
        launch = Launch([_SHELL, "-c", script], files, self.environment, self.readable, limits, collect_all_but)
        if _PLAIN_WORDS.fullmatch(command):
            with suppress(JailError):
                return oneshot.run(jail, launch._replace(command=shlex.split(script)), stdin, stderr=stderr)
        return oneshot.run(jail, launch, stdin, stderr=stderr)


def with_limits(command: str, limits: Limits) -> str:
    """A collector works in earnest only near its own limit, so that must come before ours."""
    memory = limits.address_space_bytes or limits.memory_bytes
    return command.replace("{heap_mb}", str(max(memory - _BESIDE_THE_HEAP, memory // 2, 8 * MIB) // MIB))


def _cleaned(source: bytes) -> bytes:
    """A shell fails on CRLF and javac on a byte-order mark. Other bytes stay as they are, in any encoding."""
    return as_utf8(source).replace(b"\r\n", b"\n")
