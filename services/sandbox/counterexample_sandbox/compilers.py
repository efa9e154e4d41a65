"""The catalogue's languages for the gRPC face: each is found when it is first asked for."""

import os
import shlex
import threading

from counterexample.errors import InvalidInput, NotReady
from counterexample.v1 import sandbox_pb2 as pb
from counterexample_sandbox.jail.client import Jail
from counterexample_sandbox.jail.messages import MIB, Limits
from counterexample_sandbox.languages import catalogue, discovery
from counterexample_sandbox.languages.builds import Build, Builder
from counterexample_sandbox.languages.installed import Installed, with_limits
from counterexample_sandbox.programs import check_arguments, check_consent, to_tree

_LIMITS = Limits(60, 300, 2048 * MIB, processes=120, file_bytes=48 * MIB, disk_bytes=512 * MIB)
_CACHE_BYTES = 64 * MIB


class Compilers:
    def __init__(self, jail: Jail) -> None:
        self._jail = jail
        self._catalogue = catalogue.load(os.environ.get("COUNTEREXAMPLE_LANGUAGES"))
        self._found: dict[str, Installed] = {}
        self._finding = {key: threading.Lock() for key in self._catalogue}
        self._builder = Builder(jail, _LIMITS, _CACHE_BYTES)

    def language(self, key: str) -> Installed:
        offered = [name for name, language in self._catalogue.items() if not language.is_project]
        if key not in offered:
            raise InvalidInput(f"there is no language {key[:100]!r}; choose from {', '.join(offered)}")
        with self._finding[key]:
            if key not in self._found:
                try:
                    self._found[key] = discovery.find(self._jail, self._catalogue[key])
                except NotReady as error:
                    raise NotReady(f"{error}; install it for all users where the sandbox runs") from None
            return self._found[key]

    def compile(self, request: pb.CompileRequest) -> tuple[Build, str]:
        """The build, and the command that starts it."""
        check_consent(self._jail.layers, request.accept_limits_only)
        check_arguments(request.options)
        installed = self.language(request.language)
        name = request.source_name or installed.language.source_file or ""
        files = to_tree([*request.files, pb.File(name=name, content=request.source)])
        installed = _for_source(installed, name)
        build = self._builder.build(installed, files, shlex.join(request.options))
        limits = Limits(memory_bytes=request.memory_bytes) if request.memory_bytes else Limits()
        return build, with_limits(installed.language.run, limits)


def _for_source(installed: Installed, name: str) -> Installed:
    language = installed.language
    usual, word = language.source_file or "", shlex.quote(name)
    commands = {
        "compile": language.compile and language.compile.replace(usual, word),
        "run": language.run.replace(usual, word),
    }
    return installed._replace(language=language.model_copy(update=commands))
