"""The programs that users bring to make inputs, to vet them and to judge answers."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Self

from counterexample.errors import InvalidInput
from counterexample_orchestrator.execution import crashes, outcomes, stdin_program
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.execution.crashes import Exit
from counterexample_orchestrator.execution.faults import Fault
from counterexample_orchestrator.execution.outcomes import RawOutcome
from counterexample_orchestrator.execution.programs import Harnessed
from counterexample_orchestrator.execution.runner import Runner
from counterexample_orchestrator.spec.files import TextFile, with_plain_spaces
from counterexample_orchestrator.spec.signature import PROGRAM, Module, Target
from counterexample_orchestrator.spec.spec import Spec

CPU_SECONDS = 10
# By testlib's convention: a wrong answer, a wrong format, text after the answer, and an answer that stops short.
REJECTIONS = (1, 2, 4, 8)

_LEAST_MEMORY = 1 << 30
_VALID = (0, 42)


class Job(NamedTuple):
    stdin: str = ""
    arguments: Sequence[str] = ()
    files: Mapping[str, str] = {}


def harness(file: TextFile, spec: Spec, trust_code: bool) -> Harnessed:
    memory = max(spec.memory_limit_mib << 20, _LEAST_MEMORY)
    return stdin_program.assemble(
        Target(Module(with_plain_spaces(file), {}, ()), PROGRAM), spec, memory, trust_code, is_tool=True
    )


def crash(code: Harnessed, ended: Exit) -> Fault | None:
    """Most languages exit with 1 or 2 on an uncaught error, which must not pass for a verdict."""
    language, source = code.target.file.language, str(code.settings["source"])
    if ended.status < 0:
        return crashes.explain(ended, language, source, code.program.limits.stack_bytes)
    return crashes.uncaught_error(ended, language, source) if ended.status else None


def described(fault: Fault) -> str:
    return f"{fault} (line {fault.line})" if fault.line else str(fault)


def remark(ended: Exit) -> str:
    return " ".join((ended.stderr.strip() or ended.stdout).split(maxsplit=300))[:300]


class Tool:
    """Compiled once, without sanitizers. One that does not compile or load raises InvalidInput when first used."""

    def __init__(
        self, backend: Backend, file: TextFile, spec: Spec, trust_code: bool, watch: Callable[[], None]
    ) -> None:
        self.file = file
        self._backend = backend
        self._runner = Runner(backend, harness(file, spec, trust_code), watch)

    def __enter__(self) -> Self:
        if build := self._runner.code.build:
            build.begin(self._backend)
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._runner.close()

    def load(self) -> None:
        self._runner.start()
        self._runner.await_load()

    def run(self, jobs: Iterable[Job], cpu_seconds: float = CPU_SECONDS) -> Iterator[Exit | Fault]:
        """A Fault where it crashed or broke a limit."""
        return map(self._read, self._runner.submit([json.dumps(job).encode() for job in jobs], cpu_seconds))

    def _read(self, raw: RawOutcome) -> Exit | Fault:
        if isinstance(raw, bytes) and (ended := crashes.read_exit(raw)):
            return crash(self._runner.code, ended) or ended
        fault = outcomes.read(raw)
        return fault if isinstance(fault, Fault) else Fault("sent a reply that is not understood")


class Generator(Tool):
    def make(self, seeds: Iterable[int]) -> list[str]:
        """What it prints for each seed, which is its first argument."""
        words, made = [str(seed) for seed in seeds], []
        for seed, ended in zip(words, self.run(Job(arguments=[word]) for word in words), strict=True):
            if isinstance(ended, Fault):
                problem = described(ended)
            elif ended.status or not ended.stdout.strip():
                problem = f"it exited with code {ended.status}" if ended.status else "it printed nothing"
                problem += f": {remark(ended)}" if ended.stderr.strip() else ""
            else:
                made.append(ended.stdout)
                continue
            raise InvalidInput(
                f"the generator {self.file.name} failed on seed {seed}: {problem}; "
                "it must take a seed as its first argument, print one input and exit with 0"
            )
        return made


class Validator(Tool):
    def complaint(self, text: str) -> str | None:
        return self.complaints([text])[0]

    def complaints(self, texts: Iterable[str]) -> list[str | None]:
        """None for each legal input. A crash is a complaint, since many validators are a row of assertions."""
        return [_complaint(ended) for ended in self.run(map(Job, texts))]


def _complaint(ended: Exit | Fault) -> str | None:
    if isinstance(ended, Fault):
        return described(ended)
    return None if ended.status in _VALID else remark(ended) or f"exited with code {ended.status}"


class Checker(Tool):
    message = ""  # about the last answer

    def accepts(self, input: str, output: str, answer: str) -> bool | None:
        """None if it cannot tell: it crashed, broke a limit or said FAIL."""
        texts = {"input.txt": input, "output.txt": output, "answer.txt": answer}
        # Normalising took the last line feed away, and strict readers expect one.
        files = {name: text if text.endswith("\n") or not text else f"{text}\n" for name, text in texts.items()}
        [ended] = self.run([Job(arguments=list(files), files=files)])
        if isinstance(ended, Fault):
            self.message = described(ended)
            return None
        self.message = remark(ended) or (f"exited with code {ended.status}" if ended.status else "")
        return True if ended.status == 0 else False if ended.status in REJECTIONS else None
