"""`python -m benchmarks.compatibility FOLDER [SECTION...]`, as root. docs/reference/benchmarks.md has the method.

FOLDER has a folder for each program, with `program.EXTENSION` and perhaps `stdin`. Both sides take their tools from
PATH, which must hold only folders that every user can read.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from benchmarks.service.judge0 import Client, Server, started_server
from counterexample_sandbox.judge0.settings import Settings
from counterexample_sandbox.languages import catalogue


class Recipe(NamedTuple):
    """How anyone would run it in a terminal, without the catalogue's flags."""

    key: str
    id: int
    file: str
    compile: str
    run: str


_RECIPES = {
    ".py": Recipe("python", 71, "script.py", "", "python3 script.py"),
    ".js": Recipe("javascript", 63, "script.js", "", "node script.js"),
    ".ts": Recipe("typescript", 74, "script.ts", "tsc --skipLibCheck --target es2020 script.ts", "node script.js"),
    ".php": Recipe("php", 68, "script.php", "", "php script.php"),
    ".cpp": Recipe("cpp", 54, "main.cpp", "g++ main.cpp", "./a.out"),
    ".java": Recipe("java", 62, "Main.java", "javac Main.java", "java Main"),
    ".go": Recipe("go", 60, "main.go", "go build main.go", "./main"),
    ".rs": Recipe("rust", 73, "main.rs", "rustc main.rs", "./main"),
    ".cs": Recipe("csharp", 51, "Main.cs", "mcs Main.cs", "mono Main.exe"),
}
_ENVIRONMENT = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HOME": os.path.expanduser("~")}
_STOCK = Settings()
_MOST_SECONDS = 20
_ORDINARY_UID = 60599
_CORES = os.cpu_count() or 1
_BUSY_FOR_A_CORE, _BUSY_SECONDS = 10, 600
_SPIN = "import time\nwhile time.process_time() < {}: pass"
# These stand beside the real programs under load: each verdict that a clock decides.
_TIMED: list[dict[str, object]] = [
    {"source_code": _SPIN.format(2)},
    {"source_code": _SPIN.format(9), "cpu_time_limit": 0.5, "cpu_extra_time": 0},
    {"source_code": "import time; time.sleep(1.5)", "wall_time_limit": 2},
    {"source_code": "import time; time.sleep(9)", "wall_time_limit": 2},
]


class Program(NamedTuple):
    name: str
    recipe: Recipe
    source: str
    stdin: str
    output: str = ""

    def submission(self) -> dict[str, object]:
        return {"language_id": self.recipe.id, "source_code": self.source, "stdin": self.stdin}


class Done(NamedTuple):
    status: int
    output: str
    cpu_seconds: float
    memory_kb: int


def load(folder: Path) -> list[Program]:
    return [
        Program(path.parent.name, _RECIPES[path.suffix], path.read_text(), given.read_text() if given.exists() else "")
        for path in sorted(folder.glob("*/program.*"))
        for given in [path.with_name("stdin")]
    ]


class Unfit(Exception):
    """Why a program could not be accepted on Judge0 with any expected output."""


def run_bare(program: Program, times: int = 1) -> Program:
    """Returns it with its output. Raises Unfit."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, program.recipe.file).write_text(program.source)
        if program.recipe.compile and _execute(program.recipe.compile, folder).status:
            raise Unfit("does not compile")
        outputs = set()
        for _ in range(times):
            done = _execute(program.recipe.run, folder, program.stdin)
            if done.cpu_seconds > _STOCK.cpu_time_limit or done.memory_kb > _STOCK.memory_limit:
                raise Unfit("is over the stock limits")
            if done.status:
                raise Unfit("fails")
            outputs.add(done.output)
    if len(outputs) > 1:
        raise Unfit("prints something else each time")
    return program._replace(output=outputs.pop())


def _execute(command: str, folder: str, stdin: str = "") -> Done:
    with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile() as printed:
        given.write(stdin)
        given.seek(0)
        with subprocess.Popen(
            command.split(),
            cwd=folder,
            env=_ENVIRONMENT,
            stdin=given,
            stdout=printed,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # as a run has, since the scheduler may share the cores by session
        ) as process:
            resource.prlimit(process.pid, resource.RLIMIT_CPU, (_MOST_SECONDS, _MOST_SECONDS))
            _, status, used = os.wait4(process.pid, 0)
        printed.seek(0)
        return Done(status, printed.read().decode(), used.ru_utime + used.ru_stime, used.ru_maxrss)


def sample(found: Sequence[Program]) -> list[Program]:
    """Chosen without the server: those that, run bare twice, print the same within Judge0's stock limits."""
    programs, unfit = [], Counter[str]()
    for program in found:
        try:
            programs.append(run_bare(program, times=2))
        except Unfit as reason:
            unfit[str(reason)] += 1
    counts = Counter(program.recipe.key for program in programs)
    print(f"{len(programs)} of {len(found)} programs: {dict(counts)}; left out: {dict(unfit)}", flush=True)
    return programs


def same_output(programs: Sequence[Program]) -> Iterator[str]:
    """The ordinary user is also refused namespaces, as in a container."""
    ordinary = {"COUNTEREXAMPLE_JAIL_WITHOUT": "mounts"}
    for title, user, settings in (("root", None, {}), ("an ordinary user", _ORDINARY_UID, ordinary)):
        with ExitStack() as stack:
            results = _submit_all(_server(stack, programs, user, **settings), [*map(Program.submission, programs)], 1)
        wrong = [
            (program, result)
            for program, result in zip(programs, results, strict=True)
            if result != (3, program.output)
        ]
        yield f"as {title}: {len(programs) - len(wrong)} of {len(programs)} give the same output"
        yield from (f"  {program.name}: {str(result)[:200]}" for program, result in wrong)


def under_load(programs: Sequence[Program]) -> Iterator[str]:
    """Takes the first of each language, and the timed ones."""
    chosen = list({program.recipe: program for program in reversed(programs)}.values())
    submissions = [*(timed | {"language_id": 71} for timed in _TIMED), *map(Program.submission, chosen)]
    with ExitStack() as stack:
        server = _server(stack, chosen, COUNTEREXAMPLE_BUILD_CACHE_KB="0")
        calm = _submit_all(server, submissions, _CORES)
        for _ in range(_BUSY_FOR_A_CORE * _CORES):
            spin = f"import time\nend = time.time() + {_BUSY_SECONDS}\nwhile time.time() < end: pass"
            # Each in its own session, as a run is, since the scheduler may share the cores by session.
            process = stack.enter_context(subprocess.Popen([sys.executable, "-c", spin], start_new_session=True))
            stack.callback(process.kill)
        busy = _submit_all(server, submissions, 2 * _CORES)
    unchanged = sum(before == after for before, after in zip(calm, busy, strict=True))
    yield f"{unchanged} of {len(calm)} results are unchanged"
    yield f"statuses when calm {[status for status, _ in calm]}, and when busy {[status for status, _ in busy]}"


def throughput(programs: Sequence[Program]) -> Iterator[str]:
    """Both have two workers for each core. They take turns, and both compile every program."""
    workers = 2 * _CORES
    with ExitStack() as stack:
        server = _server(stack, programs, COUNTEREXAMPLE_BUILD_CACHE_KB="0")
        pool = stack.enter_context(ThreadPoolExecutor(workers))
        python = [program for program in programs if program.recipe.key == "python"]
        for title, chosen in (("all the programs", programs), ("those in Python", python)):
            bare = ours = 0.0
            for part in (chosen[::2], chosen[1::2]):
                bare += _seconds(lambda some: list(pool.map(run_bare, some)), part)
                ours += _seconds(_submit_all, server, [*map(Program.submission, part)], 2 * workers)
            rates = f"bare {len(chosen) / bare:.1f} a second, the API {len(chosen) / ours:.1f}"
            yield f"{title} ({len(chosen)}): {rates}, ratio {bare / ours:.2f}"


def _seconds(action: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def _server(stack: ExitStack, programs: Sequence[Program], user: int | None = None, **settings: str) -> Server:
    unused = catalogue.load().keys() - {program.recipe.key for program in programs}
    languages = "".join(f"[languages.{key}]\nids = []\n" for key in unused)
    return stack.enter_context(started_server(user, languages, **settings))


def _submit_all(server: Server, submissions: Sequence[dict[str, object]], at_once: int) -> list[tuple[int, str]]:
    """Returns each one's status, with its output or else the cause."""

    def submit(submission: dict[str, object]) -> tuple[int, str]:
        with closing(Client(server)) as client:
            result = client.ask("/submissions?wait=true", submission)
        causes = () if result["status"]["id"] == 3 else ("stderr", "compile_output", "message")
        return result["status"]["id"], next(filter(None, map(result.get, (*causes, "stdout"))), "")

    with ThreadPoolExecutor(at_once) as pool:
        return list(pool.map(submit, submissions))


def main() -> None:
    sections = {"outputs": same_output, "busy": under_load, "throughput": throughput}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.compatibility", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(sections)}; default all")
    flags = parser.parse_args()
    if unknown := set(flags.sections) - sections.keys():
        parser.error(f"there is no section {min(unknown)}")
    programs = sample(load(flags.folder))
    for name in flags.sections or sections:
        for line in sections[name](programs):
            print(line, flush=True)


if __name__ == "__main__":
    main()
