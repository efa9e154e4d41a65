"""A driver and a counterexample.toml for a service that has no test program, from the names of its entry functions."""

import json
import re
from collections.abc import Iterator, Sequence
from posixpath import dirname, relpath
from typing import NamedTuple

from counterexample.errors import InvalidInput
from counterexample.inputs.c_programs import PATH_FLAGS, has_main
from counterexample.inputs.includes import SOURCE_ENDINGS
from counterexample.text_files import lossy_text, plain_spaces
from counterexample.v1.concurrency_pb2 import Interleave

_MOST_THREADS = 200
_CALL = re.compile(r"\s*((?:\w+::)*[A-Za-z_]\w*)\s*(?:\((.*)\))?\s*(?:\*\s*(\d{1,9}))?\s*", re.DOTALL)
_RESULT = r'^[ \t]*((?:[\w:<>,"]++[\s*&]++){1,8}?)(?:\w+::)*'
_PARAMETERS = r"\s*\(((?:[^(){};]|\([^()]*\))*)\)[\w\s]*[;{]"
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_NUMBER = re.compile(
    r"(?:(?:const|unsigned|signed|int|long|short|char|float|double|_?[bB]ool|\w*(?:int\d*|size)_t)\b\s*)+\w*"
)


class Roles(NamedTuple):
    """A role lists functions' names or calls of them, each with an optional `*N` after it for N threads."""

    setup: Sequence[str]
    entries: Sequence[str]
    workers: Sequence[str]
    checks: Sequence[str]


class Scaffold(NamedTuple):
    files: dict[str, str]  # by their paths from the program's root
    sources: list[str]
    flags: list[str]


class _Call(NamedTuple):
    name: str
    statement: str
    threads: int
    needs: str  # the line that declares it


def scaffold(program: Interleave, roles: Roles, hook: str, driver_stem: str) -> Scaffold:
    texts = {file.name: _COMMENT.sub(" ", plain_spaces(lossy_text(file.content))) for file in program.files}
    sources = [unit.source for unit in program.units if not has_main(texts[unit.source].encode())]
    if not sources:
        raise InvalidInput("every source has a main; `counterexample interleave` can search such a program as it is")
    if not (roles.entries or roles.workers):
        raise InvalidInput("name at least one function to run on a thread, with --entry or --worker")
    is_cpp = any(not source.endswith(".c") for source in sources)
    driver = f"{driver_stem}.{'cpp' if is_cpp else 'c'}"
    texts = {path: text for path, text in texts.items() if path in sources or not path.endswith(SOURCE_ENDINGS)}
    setup, entries, workers, checks = ([_call(given, texts, driver) for given in role] for role in roles)
    if len(entries) == 1 and not workers and "*" not in roles.entries[0].rpartition(")")[2]:
        entries = [entries[0]._replace(threads=2)]  # alone, it has nothing to race with
    if sum(call.threads for call in (*entries, *workers)) > _MOST_THREADS:
        raise InvalidInput(f"a driver may start at most {_MOST_THREADS} threads")
    flags = _flags([*program.flags, *(flag for unit in program.units if unit.source in sources for flag in unit.flags)])
    files = {
        driver: "\n".join(_driver(setup, entries, workers, checks, is_cpp)) + "\n",
        "counterexample.toml": _config(list(texts), [*sources, driver], flags, hook),
    }
    return Scaffold(files, [*sources, driver], flags)


def _call(given: str, texts: dict[str, str], driver: str) -> _Call:
    if not (asked := _CALL.fullmatch(given)) or int(asked[3] or 1) < 1:
        raise InvalidInput(f"{given[:100]!r} is not a function's name or a call, such as submit or 'submit(1)*2'")
    name, arguments = asked[1], asked[2]
    head = _RESULT + name.rpartition("::")[2] + _PARAMETERS
    found = [(path, match) for path, text in texts.items() for match in re.finditer(head, text, re.MULTILINE)]
    found = [candidate for candidate in found if not re.search(r"\b(?:return|else|new|throw|case)\b", candidate[1][1])]
    if not found:
        raise InvalidInput(f"no source or header declares a function {name}")
    path, declared = min(found, key=lambda candidate: candidate[0].endswith(SOURCE_ENDINGS))
    if not path.endswith(SOURCE_ENDINGS):
        needs = f'#include "{relpath(path, dirname(driver) or ".")}"'
    elif re.search(r"\bstatic\b", declared[1]):
        raise InvalidInput(f"{name} is static in {path}, so a driver cannot call it; name a function that leads to it")
    else:
        linkage = 'extern "C" ' * (path.endswith(".c") and not driver.endswith(".c"))
        needs = " ".join(f"{linkage}{declared[1]}{name}({declared[2]});".split())
    if arguments is None:
        arguments = ", ".join(
            _argument(name, parameter.strip())
            for parameter in declared[2].split(",")
            if parameter.strip() not in ("", "void")
        )
    return _Call(name, f"{name}({arguments});", int(asked[3] or 1), needs)


def _argument(function: str, parameter: str) -> str:
    if _NUMBER.fullmatch(parameter):
        return "1"
    if re.fullmatch(r"void\s*\*\s*\w*", parameter):
        return "NULL"
    raise InvalidInput(f"{function} takes `{parameter}`; give the whole call, as in '{function}(...)'")


def _driver(
    setup: list[_Call], entries: list[_Call], workers: list[_Call], checks: list[_Call], is_cpp: bool
) -> Iterator[str]:
    yield "/* Runs the service's entry functions side by side. Add assertions for whatever must always hold. */"
    yield from ("#include <assert.h>", "#include <pthread.h>", "#include <stddef.h>", "#include <stdint.h>", "")
    needs = dict.fromkeys(call.needs for call in (*setup, *entries, *workers, *checks))
    yield from sorted(needs, key=lambda line: not line.startswith("#"))
    yield ""
    yield "/* Counterexample supplies this. It returns once the other threads have ended or only wait for work. */"
    yield 'extern "C" ' * is_cpp + "void counterexample_settle(void);"
    starts = []
    for number, call in enumerate((*workers, *entries), 1):
        function = f"run_{call.name.rpartition('::')[2]}_{number}"
        yield from ("", f"static void *{function}(void *unused) {{", f"    {call.statement}", "    return NULL;", "}")
        starts += [function] * call.threads
    yield from ("", "int main(void) {", *(f"    {call.statement}" for call in setup))
    yield f"    pthread_t threads[{len(starts)}];"
    yield from (f"    pthread_create(&threads[{at}], NULL, {start}, NULL);" for at, start in enumerate(starts))
    waiting = sum(call.threads for call in workers)
    yield from (f"    pthread_join(threads[{at}], NULL);" for at in range(waiting, len(starts)))
    yield from ("    counterexample_settle();", *(f"    {call.statement}" for call in checks), "    return 0;", "}")


def _flags(words: Sequence[str]) -> list[str]:
    """Joins each flag to its path and keeps it once, since a project has one list for all its sources."""
    joined: list[str] = []
    for previous, word in zip(["", *words], words, strict=False):
        joined[-1:] = [previous + word] if previous in PATH_FLAGS else [*joined[-1:], word]
    return list(dict.fromkeys(joined))


def _config(editable: list[str], sources: list[str], flags: list[str], hook: str) -> str:
    lines = [f"editable = {json.dumps(sorted(editable), ensure_ascii=False)}", "", "[concurrency]"]
    lines += [f"sources = {json.dumps(sources, ensure_ascii=False)}"]
    lines += [f"flags = {json.dumps(flags, ensure_ascii=False)}"] if flags else []
    lines += [f"hook = {json.dumps(hook)}"] if hook else []
    return "\n".join([*lines, '# oracle = "oracle.c"  # a main() that checks the results, which no model can see', ""])
