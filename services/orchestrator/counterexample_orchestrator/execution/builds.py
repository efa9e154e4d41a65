"""Compiling a program once, for all the processes that will run it."""

import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, wait
from copy import deepcopy

from counterexample.errors import InvalidInput, NotReady
from counterexample.v1 import sandbox_pb2 as pb
from counterexample_orchestrator.execution.backend import Backend, Compiling
from counterexample_orchestrator.execution.faults import limit_name
from counterexample_orchestrator.languages.protocol import PATTERN_FILL, Compilation
from counterexample_orchestrator.runs.background import in_background
from counterexample_orchestrator.spec.files import TextFile

# Beside the built program: the shell command that starts it.
COMMAND_FILE = ".command"

_POLL_SECONDS = 0.1
_MOST_LINES = 12
_ERROR = re.compile(r"\berror\b|undefined reference", re.I)
_TOO_OLD = re.compile(rb"unrecognized command.line option \S{1,3}" + PATTERN_FILL.encode())
_OUR_NAME = re.compile(
    r"(?:\./|/box/|/[\w./-]{1,200}/counterexample-jails-\w+/\w+/)?\b(?:solution|main|script)\.\w+(?=:\d|\(\d)", re.I
)


def holding(program: pb.Program, files: Iterable[pb.File]) -> pb.Program:
    """Returns a copy of the program that has these files and no others."""
    changed = deepcopy(program)
    del changed.files[:]
    changed.files.extend(files)
    return changed


class Build:
    def __init__(self, program: pb.Program, compilation: Compilation, file: TextFile, memory_bytes: int) -> None:
        """`program` has the sources for its files. With an empty `source`, the first gets the language's usual name."""
        self._program = program
        self._compilation = compilation
        self._file = file
        self._memory_bytes = memory_bytes
        self._built: Future[pb.Program] | None = None

    def of(self, program: pb.Program) -> "Build":
        """The same build of other sources."""
        return Build(program, self._compilation, self._file, self._memory_bytes)

    def begin(self, backend: Backend) -> Future[pb.Program]:
        if not isinstance(backend, Compiling):
            raise NotReady(
                f"{self._file.name} needs the sandbox back end; the others run only Python and JavaScript functions"
            )
        self._built = self._built or in_background(lambda: self._compile(backend))
        return self._built

    def program(self, backend: Backend, watch: Callable[[], None]) -> pb.Program:
        """Raises InvalidInput if it does not compile."""
        built = self.begin(backend)
        while not wait([built], _POLL_SECONDS).done:
            watch()
        return built.result()

    def _compile(self, backend: Compiling) -> pb.Program:
        options = self._compilation.options
        if earlier := self._compilation.after:
            ready = Build(self._program, earlier, self._file, self._memory_bytes)._compile(backend)
            sources = holding(ready, (file for file in ready.files if file.name != COMMAND_FILE))
            return Build(sources, self._compilation._replace(after=None), self._file, self._memory_bytes)._compile(
                backend
            )
        try:
            response = backend.compile(self._request(options))
        except NotReady:
            if not self._compilation.otherwise:
                raise
            return Build(self._program, self._compilation.otherwise, self._file, self._memory_bytes)._compile(backend)
        if not response.files and _TOO_OLD.search(response.output):
            response = backend.compile(self._request([option for option in options if option != PATTERN_FILL]))
        if not response.files:
            raise InvalidInput(f"{self._file.name} does not compile:{self._complaint(response)}")
        command = " ".join(self._compilation.command) or response.command
        built = holding(self._program, [*response.files, pb.File(name=COMMAND_FILE, content=command.encode())])
        if self._compilation.command:
            built.language = self._compilation.language
            built.arguments[:] = built.arguments[:] if built.toolchain else self._compilation.command
        return built

    def _request(self, options: Sequence[str]) -> pb.CompileRequest:
        name = self._compilation.source
        source = next(file for file in self._program.files if file.name == name or not name)
        return pb.CompileRequest(
            language=self._compilation.language,
            source=source.content,
            source_name=name,
            files=[file for file in self._program.files if file.name != source.name],
            options=options,
            memory_bytes=self._memory_bytes,
            accept_limits_only=self._program.accept_limits_only,
        )

    def _complaint(self, response: pb.CompileResponse) -> str:
        """From the first error on. Every recipe keeps the user's line numbers, so only the file's name is mended."""
        if response.ending.reason != pb.END_REASON_EXITED:
            return f" the compiler was stopped ({limit_name(response.ending)})"
        lines = response.output.decode(errors="replace").splitlines()
        first = next((at for at, line in enumerate(lines) if _ERROR.search(line)), 0)
        # An error inside a template is preceded by the line that used it.
        causes = [line for line in lines[:first] if _OUR_NAME.match(line) and line.endswith("required from here")]
        shown = [*causes[-1:], *lines[first:]][:_MOST_LINES]
        return "".join(f"\n{_OUR_NAME.sub(lambda _: self._file.name, line[:200])}" for line in shown)
