"""A jail that holds one version of the project, and makes calls for the whole review.

A request is one line of JSON, and carries all that it needs, so a jail that dies is simply started again:

    target    the function's path, module and roots, the names that calls may use, and the `sources` of any others
    scripts   for each call: the statements that make its arguments, the call, and expressions to evaluate after it
    seconds   the CPU time for one call          within   the wall clock after which no more are begun
    traced    whether to reply with the path taken, in place of the outcomes
    timed     whether to mark each result with its `seconds`
    spans     lines of the project, each [path, first, last]. Each result is marked with those that it `ran`, those that
              an error was `raised_in`, and the features of its path that are `new`: not among the `known`; and with
              the `steps` that it took. If the request `is_narrow`, Python follows only the functions that hold a span

The reply has `results`: for each call that was made, a list of outcomes as comparing/results.py reads them, and then
any marks. Or it has `error`, if the module fails as it loads. With `steps` in place of `scripts`, the reply is a Python
signature. recorded/recording.py describes the request that runs tests.
"""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from counterexample.errors import InvalidInput
from counterexample_orchestrator.execution import programs
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.execution.faults import Fault
from counterexample_orchestrator.execution.runner import Runner
from counterexample_orchestrator.languages.protocol import Recipe
from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.spec.signature import PROGRAM, Module, Target

MEMORY_MIB = 1536
# For importing a module, and then a batch.
_REPLY_SECONDS = 40

Result = list[Any]


class NotLoaded(Exception):
    pass


class CallLimits(NamedTuple):
    seconds: float
    within: float = 1.0
    traced: bool = False
    timed: bool = False
    spans: Sequence[tuple[str, int, int]] = ()
    known: Sequence[int] = ()
    is_narrow: bool = False


class JailSettings(NamedTuple):
    backend: Backend
    trust_code: bool
    watch: Callable[[], None]
    # What the back end can give. Zero is no limit.
    most_seconds: float = 0
    most_bytes: int = 0


class Jail:
    def __init__(self, recipe: Callable[[], Recipe], settings: JailSettings) -> None:
        self._recipe = recipe
        self._settings = settings
        self._runner: Runner | None = None

    def start(self) -> Runner:
        """Starts the jail, without waiting for it."""
        if not self._runner:
            settings = self._settings
            memory = min(MEMORY_MIB << 20, settings.most_bytes or MEMORY_MIB << 20)
            whole = Target(Module(TextFile("the project", ""), {}, ()), PROGRAM._replace(name="review"))
            code = programs.assemble(whole, self._recipe(), memory, settings.trust_code)
            code.program.limits.stack_bytes = 16 << 20
            self._runner = Runner(settings.backend, code, settings.watch)
        self._runner.start()
        return self._runner

    def close(self) -> None:
        if self._runner:
            self._runner.close()

    def ask(self, request: dict[str, Any]) -> Callable[[], dict[str, Any]]:
        """Sends it at once. The function that is returned waits for the reply."""
        seconds = min(_REPLY_SECONDS, self._settings.most_seconds or _REPLY_SECONDS)
        replies = self.start().submit([json.dumps(request).encode()], seconds)

        def reply() -> dict[str, Any]:
            try:
                raw = next(replies)
            except InvalidInput as error:
                return {"error": str(error)}
            with suppress(ValueError, RecursionError):
                if isinstance(raw, bytes) and isinstance(found := json.loads(raw[1:]), dict):
                    return found
            self.close()
            return {"death": str(raw) if isinstance(raw, Fault) else "it wrote to the channel for its results"}

        return reply

    def describe(self, request: dict[str, Any]) -> dict[str, Any]:
        """Raises NotLoaded."""
        reply = self.ask(request)()
        if problem := reply.get("error") or reply.get("death"):
            raise NotLoaded(str(problem))
        return reply

    def call(
        self, target: dict[str, Any], scripts: Sequence[Sequence[str]], limits: CallLimits
    ) -> Callable[[], list[Result]]:
        """There may be fewer results than scripts. Raises NotLoaded."""
        reply = self.ask({"target": target, "scripts": scripts, **limits._asdict()})

        def results() -> list[Result]:
            found = reply()
            if "error" in found:
                raise NotLoaded(str(found["error"]))
            listed = found.get("results")
            if isinstance(listed, list) and all(isinstance(result, list) and result for result in listed):
                return listed
            return [[["?", "died" if len(scripts) == 1 else "blocked", ""]]]  # any of them may have done it

        return results
