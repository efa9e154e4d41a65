"""Every id of the full image, with Judge0's stock limits. `make test-languages` installs the toolchains."""

import re
import tomllib
from contextlib import ExitStack
from functools import cache, reduce
from pathlib import Path

import pytest

from counterexample_sandbox.languages import catalogue
from tests.support.judge0 import MULTI_FILE, Embedded, Judge0, zipped
from tests.support.language_ids import IDS, LANGUAGES, MODERN, MODERN_OPTIONS, OLD

WRITTEN = tomllib.loads(Path(__file__).with_name("programs.toml").read_text())
PROGRAMS = {key: WRITTEN.get(own.get("like"), {}) | own for key, own in WRITTEN.items()}


@pytest.fixture(scope="module")
def server_for():
    """One server for each language, so that `-k` proves only those that it picks."""
    with ExitStack() as stack:
        yield cache(lambda key: stack.enter_context(Embedded(languages=[key])))


def _run(server, number, source, script="run", **fields):
    if number == MULTI_FILE:
        return server.run("", number, additional_files=zipped({script: source}), **fields)
    source = source.replace("STDIN", fields.get("stdin", "").strip()) if number in LANGUAGES["sql"].ids else source
    return server.run(source, number, **fields)


def _assert_prints(result, expected):
    said = [result[name] for name in ("message", "compile_output", "stderr")]
    assert (result["status_id"], (result["stdout"] or "").strip(), result["stderr"]) == (3, str(expected), None), said


def test_every_id_of_judge0_ce_is_in_the_catalogue():
    assert {number for language in LANGUAGES.values() for number in language.ids} >= set(range(43, 90))


@pytest.mark.parametrize(("key", "number"), IDS)
def test_hello_stdin_a_compile_error_and_a_timeout(server_for, key, number):
    server = server_for(key)
    described, programs = server.get(f"/languages/{number}", {"Accept": "application/json"}), PROGRAMS[key]
    assert described.json().get("is_archived") is False, "`counterexample sandbox` says why it is not offered"
    if named := LANGUAGES[key].versions.get(number):
        [version] = re.findall(r"([\d.]+)\)$", described.json()["name"])
        assert catalogue.as_numbers(version) >= catalogue.as_numbers(named)
    _assert_prints(_run(server, number, programs["hello"]), "hello")
    if key == "text":  # it is printed and not run
        return
    after_21 = reduce(lambda x, _: (31 * x + 7) % 10007, range(21), 1)
    _assert_prints(_run(server, number, programs["steps"], stdin="21\n"), after_21)
    # As on Judge0, a language with no compile step reports the error as it starts.
    broken = _run(server, number, "<?php )( ][ }{\n", script="compile")
    status, said = (
        (6, broken["compile_output"]) if LANGUAGES[key].compile else (11, broken["stderr"] or broken["stdout"])
    )
    assert (broken["status_id"], bool(said)) == (status, True), broken
    endless = _run(server, number, programs["steps"], stdin="2000000000\n", cpu_time_limit=0.5, cpu_extra_time=0)
    assert endless["message"] == "Time limit exceeded", endless


@pytest.mark.parametrize(("number", "source"), (MODERN | OLD).items(), ids=map(str, MODERN | OLD))
def test_code_for_the_version_that_an_id_names(server_for, number, source):
    [server] = [server_for(key) for key, offered in IDS if offered == number]
    _assert_prints(server.run(source, number, compiler_options=MODERN_OPTIONS.get(number)), 42)


def test_every_language_passes_its_proof_with_no_uid_or_namespace_of_its_own():
    with Judge0(languages=None, COUNTEREXAMPLE_JAIL_WITHOUT="uid,mounts") as server:
        offered = {language["id"] for language in server.get("/languages").json()}
        assert offered >= {number for _, number in IDS}, server.log
