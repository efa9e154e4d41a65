"""A fresh jail with the compilers, the runtime and a copy of the program, for one job of the harness."""

import base64
import hashlib
import json
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from counterexample.errors import InvalidInput, NotReady
from counterexample.inputs.includes import SOURCE_ENDINGS
from counterexample.limits import check_file_size
from counterexample.remedies import Remedy
from counterexample.v1 import sandbox_pb2 as pb
from counterexample.v1.concurrency_pb2 import Unit
from counterexample_orchestrator.execution import outcomes
from counterexample_orchestrator.execution.backend import Backend, Conversation, Jailing
from counterexample_orchestrator.execution.programs import bytecode
from counterexample_orchestrator.languages.scripts import OWN_FOLDER
from counterexample_orchestrator.runs.budget import Budget
from counterexample_orchestrator.runs.run import Run
from counterexample_orchestrator.schedules import sources
from counterexample_orchestrator.schedules.build_cache import BuildCache

Reply = dict[str, Any]

_ENTRY = f"import sys; sys.path[0] = {OWN_FOLDER!r}; from harnesses.main import main; main()"
_MEMORY_BYTES = 2 << 30
_LOAD_SECONDS = 60
_KNOWN_LIBRARIES = ("c", "m", "pthread", "rt", "dl", "atomic", "stdc++", "stdc++fs")
_MOST_FLAGS, _LONGEST_FLAG = 2000, 4000


class Stopped(Exception):
    """The jail or the scheduler gave out, which says nothing about the program."""


class Recipe(NamedTuple):
    units: Sequence[Unit]
    flags: Sequence[str]
    compiler: str
    arguments: Sequence[str]
    stdin: bytes = b""
    accepted_races: Sequence[str] = ()
    allows_weak_memory: bool = True

    def check(self, files: Mapping[str, bytes]) -> None:
        """Raises InvalidInput."""
        if self.compiler not in ("", "gcc", "clang"):
            raise InvalidInput(f"the compiler can be gcc or clang, not {self.compiler[:40]!r}")
        for unit in self.units:
            if unit.source not in files:
                raise InvalidInput(f"there is no file {unit.source[:200]}")
            if not unit.source.endswith(SOURCE_ENDINGS):
                raise InvalidInput(f"{unit.source} is not a C or C++ source; its name must end in .c, .cc or .cpp")
        check_file_size("the program's stdin", len(self.stdin))
        for name in self.accepted_races:
            if not name.strip():
                raise InvalidInput("a race is accepted by its variable, as in stats.ready, or by FILE:LINE")
        for words in (self.accepted_races, self.flags, self.arguments, *(unit.flags for unit in self.units)):
            if len(words) > _MOST_FLAGS or any("\0" in word or len(word) > _LONGEST_FLAG for word in words):
                raise InvalidInput(f"give at most {_MOST_FLAGS:,} flags or arguments, of {_LONGEST_FLAG:,} characters")

    def checksum(self, files: Mapping[str, bytes]) -> int:
        """The checksum is of the code and not of its names, which depend on the folder that it was named from."""
        texts = sorted(b"".join(content.split()) for path, content in files.items() if sources.is_code(path))
        given = [*(argument.encode() for argument in self.arguments), *filter(None, [self.stdin])]
        return zlib.crc32(b"\0".join([*texts, *given])) & 0x1FFFFF

    def hidden_order(self, files: Mapping[str, bytes]) -> str:
        """What may order the program's threads where the scheduler cannot see, and so rules weak memory out."""
        flags = [*self.flags, *(flag for unit in self.units for flag in unit.flags)]
        libraries = [flag for flag in flags if flag.startswith("-l") and flag[2:] not in _KNOWN_LIBRARIES]
        if libraries:
            return f"a prebuilt library ({libraries[0]})"
        if sources.any_has_unseen_order(files):
            return "assembly or `_at_thread_exit`"
        return "`no_sanitize`" * any(b"no_sanitize" in files[path] for path in filter(sources.is_code, files))


class SchedulerJail(NamedTuple):
    run: Run
    backend: Backend
    budget: Budget
    trust_code: bool
    on_progress: Callable[[Reply], None] = lambda progress: None

    def do(self, job: Reply, recipe: Recipe, files: Mapping[str, bytes], seconds: float) -> Reply:
        """`seconds` is the longest that the job can need. Raises Stopped."""
        is_polled = isinstance(self.backend, Jailing)
        load = {
            "compiler": recipe.compiler or ("" if is_polled else "clang"),  # as Contree's image has
            "has_cpp": any(not unit.source.endswith(".c") for unit in recipe.units),
        }
        build = load | {
            "units": [{"source": unit.source, "flags": list(unit.flags)} for unit in recipe.units],
            "flags": list(recipe.flags),
            "races": job["races"],
        }
        whole = job | build | {
            "polled": is_polled,
            "arguments": list(recipe.arguments),
            "accepted_races": list(recipe.accepted_races),
            "has_unseen_order": sources.any_has_unseen_order(files),
            "weak_memory": recipe.allows_weak_memory and not recipe.hidden_order(files),
        }  # fmt: skip
        # Each step's files are kept under a digest of all that can have shaped them, the user's flags included. They
        # arrive before the program first runs, and nothing that the jail says later is kept.
        steps = [(_own_digest(), load)]
        if is_polled and job["job"] == "interleave":
            steps.append((_digest({**files, "": f"{_own_digest()}{build}".encode()}), build | {"job": "build"}))
        builds = BuildCache(self.backend.describe().isolation)
        kept = {key: builds.load(key) for key, _ in steps}
        given = {f"{OWN_FOLDER}/cache/{name}": content for entry in kept.values() for name, content in entry.items()}
        given |= {**files, **_own_files(), f"{OWN_FOLDER}/stdin": recipe.stdin}
        given |= bytecode(__file__, f"{OWN_FOLDER}/harnesses") if is_polled else {}
        with closing(self.backend.converse(self._program(given, seconds))) as conversation:
            replies = self._replies(conversation, seconds)
            for key, request in steps:
                conversation.send(_exchange(json.dumps(request).encode(), _LOAD_SECONDS))
                if "built" not in (reply := next(replies)):
                    return reply
                if built := {name: base64.b64decode(encoded) for name, encoded in reply["built"].items()}:
                    builds.save(key, {**kept[key], **built})
            conversation.send(_exchange(json.dumps(whole).encode(), seconds / 2))
            while "progress" in (reply := next(replies)):
                conversation.send(_exchange(b"poll", seconds))
                self.on_progress(reply["progress"])
            return reply

    def _replies(self, conversation: Conversation, seconds: float) -> Iterator[Reply]:
        while True:
            self.run.check()
            if self.budget.is_past_wall:
                raise Stopped(f"the run's time is up; {Remedy.MORE_WALL_SECONDS}")
            response = conversation.receive()
            if response.HasField("ending") and not response.replies:
                ending = outcomes.from_ending(response.ending, response.stderr, seconds, _MEMORY_BYTES)
                raise Stopped(f"the sandbox stopped the program: {ending}")
            for reply in map(json.loads, response.replies):
                if "broken" in reply:
                    raise Stopped(reply["broken"])
                yield reply

    def _program(self, files: Mapping[str, bytes], seconds: float) -> pb.Program:
        return pb.Program(
            toolchain="python",
            arguments=["-S", "-c", _ENTRY],
            uses_compilers=True,
            files=[pb.File(name=name, content=content) for name, content in files.items()],
            limits=pb.Limits(
                cpu_seconds=86_400,
                wall_seconds=min(seconds + _LOAD_SECONDS, 86_400),
                memory_bytes=_MEMORY_BYTES,
                stack_bytes=8 << 20,
                processes=1024,
                file_bytes=256 << 20,
                disk_bytes=1 << 30,
                output_bytes=32 << 20,
            ),
            accept_limits_only=self.trust_code,
        )


def check_back_end(offer: pb.DescribeSandboxResponse) -> None:
    isolation = offer.isolation
    if isolation.tier == pb.TIER_EXTERNAL and not any(layer.name == "contree" for layer in isolation.layers):
        raise NotReady("a schedule search needs the sandbox or contree back end; unset COUNTEREXAMPLE_BACKEND")


def _exchange(request: bytes, seconds: float) -> pb.Exchange:
    return pb.Exchange(requests=[request], cpu_seconds=seconds, idle_seconds=seconds)


@cache
def _own_files() -> dict[str, bytes]:
    here = Path(__file__).parent
    paths = [*here.glob("harnesses/*.py"), *here.glob("runtime/**/*.[ch]")]
    return {f"{OWN_FOLDER}/{path.relative_to(here).as_posix()}": path.read_bytes() for path in paths}


@cache
def _own_digest() -> str:
    return _digest(_own_files())


def _digest(files: Mapping[str, bytes]) -> str:
    parts = sorted((name, hashlib.sha256(content).hexdigest()) for name, content in files.items())
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
