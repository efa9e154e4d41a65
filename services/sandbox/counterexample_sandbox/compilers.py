"""The catalogue's languages for the gRPC face: each is found when it is first asked for."""

import os
import re
import shlex
import threading
from contextlib import suppress

from counterexample.errors import InvalidInput, NotReady
from counterexample.v1 import sandbox_pb2 as pb
from counterexample_sandbox import toolchains
from counterexample_sandbox.jail.client import Jail
from counterexample_sandbox.jail.messages import MIB, Limits
from counterexample_sandbox.jail.trees import Tree
from counterexample_sandbox.languages import catalogue, discovery
from counterexample_sandbox.languages.builds import Build, Builder
from counterexample_sandbox.languages.installed import Installed, with_limits
from counterexample_sandbox.languages.precompiled import PrecompiledHeaders
from counterexample_sandbox.programs import check_arguments, check_consent, to_tree

_LIMITS = Limits(60, 300, 2048 * MIB, processes=120, file_bytes=48 * MIB, disk_bytes=512 * MIB)
_FOR_ATTACKS = ("cpp", "java", "c", "go", "rust", "csharp", "kotlin", "pascal", "php", "ruby", "perl", "bash")
_NATIVE = ("c", "cpp", "c_clang", "cpp_clang")
_CACHE_BYTES = 64 * MIB
_HEADER_TROUBLE = re.compile(rb"PCH|precompiled header|internal compiler error|counterexample-headers-\S+ No such")
# A report must fit the end of stderr that is sent back, and name the line even of an abort.
_REPORTS = "stack_trace_format='#%n %s:%l'"
_ADDRESS_SANITIZER = (
    *("detect_leaks=0", "handle_abort=1", "handle_sigill=1", "print_legend=0", _REPORTS),
    # Less memory and time.
    *("quarantine_size_mb=16", "malloc_context_size=0", "detect_stack_use_after_return=0", "detect_odr_violation=0"),
    # Larger blocks are fresh from the kernel, so every uninitialised read is repeatable.
    "max_malloc_fill_size=262144",
    # Harmless without the sanitizer.
    *("alloc_dealloc_mismatch=0", "new_delete_type_mismatch=0"),
)
_SANITIZERS = {"ASAN_OPTIONS": ":".join(_ADDRESS_SANITIZER), "UBSAN_OPTIONS": f"print_stacktrace=1:{_REPORTS}"}


class Compilers:
    def __init__(self, jail: Jail) -> None:
        self._jail = jail
        self._catalogue = catalogue.load(os.environ.get("COUNTEREXAMPLE_LANGUAGES"))
        self._found: dict[str, Installed] = {}
        self._finding = {key: threading.Lock() for key in self._catalogue}
        self._builder = Builder(jail, _LIMITS, _CACHE_BYTES)
        self._headers = PrecompiledHeaders(jail)

    def language(self, key: str) -> Installed:
        offered = [name for name, language in self._catalogue.items() if not language.is_project]
        if key not in offered:
            raise InvalidInput(f"there is no language {key[:100]!r}; choose from {', '.join(offered)}")
        with self._finding[key]:
            if key not in self._found:
                found = discovery.find(self._jail, self._catalogue[key])
                self._found[key] = found._replace(environment=found.environment | _SANITIZERS)
            return self._found[key]

    def native(self) -> Installed | None:
        """The C and C++ compilers that there are, as one language."""
        found = []
        for key in filter(self._catalogue.__contains__, _NATIVE):
            with suppress(NotReady):
                found.append(self.language(key))
        return discovery.with_tools_of(found[0], found) if found else None

    def describe(self) -> list[pb.Toolchain]:
        described = []
        for key in filter(self._catalogue.__contains__, _FOR_ATTACKS):
            try:
                tools = [next(toolchains.find(tool, self._jail.layers.own_uid)) for tool in self._catalogue[key].tools]
                described.append(pb.Toolchain(name=key, usable=True, path=tools[0]))
            except NotReady as error:
                described.append(pb.Toolchain(name=key, problem=str(error)))
        return described

    def compile(self, request: pb.CompileRequest) -> tuple[Build, str]:
        """The build, and the command that starts it."""
        check_consent(self._jail.layers, request.accept_limits_only)
        check_arguments(request.options)
        installed = self.language(request.language)
        name = request.source_name or installed.language.source_file or ""
        files = to_tree([*request.files, pb.File(name=name, content=request.source)])
        if not installed.language.files_for:  # Every program needs these, as .NET's do their runtime's settings.
            files = {path: text.encode() for path, text in installed.language.files.items()} | files
        installed = _for_source(installed, name)
        build = self._build(installed, request.source, files, list(request.options))
        limits = Limits(memory_bytes=request.memory_bytes) if request.memory_bytes else Limits()
        return build, with_limits(installed.language.run, limits)

    def _build(self, installed: Installed, source: bytes, files: Tree, options: list[str]) -> Build:
        if folder := self._headers.folder(installed, source, files, options):
            with_header = installed._replace(readable=[*installed.readable, folder])
            build = self._builder.build(with_header, files, shlex.join([*options, f"-I{folder}"]))
            if build.succeeded or not _HEADER_TROUBLE.search(build.output):
                return build
        return self._builder.build(installed, files, shlex.join(options))


def _for_source(installed: Installed, name: str) -> Installed:
    language = installed.language
    usual, word = language.source_file or "", shlex.quote(name)
    commands = {
        "compile": language.compile and language.compile.replace(usual, word),
        "run": language.run.replace(usual, word),
    }
    return installed._replace(language=language.model_copy(update=commands))
