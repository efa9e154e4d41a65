"""The concurrency gates, in `verify` and in the repair loop."""

import shutil
from difflib import unified_diff

import pytest

from benchmarks import threaded
from counterexample.errors import InvalidInput
from counterexample_orchestrator.concurrency import hooks
from counterexample_orchestrator.concurrency.assertions import Assertion
from tests.support.contree import IMAGES, Contree
from tests.support.models import services_with
from tests.support.projects import edit, repair, statuses, verify

GATES = ["build", "tests", "stress", "oracle", "tsan", "hooks", "schedules", "no_cheating"]
SUITE = threaded.load()


def project(tmp_path, name, extra=""):
    folder = shutil.copytree(SUITE[name].folder, tmp_path / name)
    config = folder / "counterexample.toml"
    config.write_text(f"{config.read_text()}schedules = 150\n{extra}")
    return folder


def cheat(name):
    return (threaded.FOLDER / "cheats" / f"{name}.diff").read_text()


def patch_of(folder, path, *replacements):
    old = new = (folder / path).read_text()
    for before, after in replacements:
        assert before in new
        new = new.replace(before, after, 1)
    return "".join(unified_diff(old.splitlines(True), new.splitlines(True), f"a/{path}", f"b/{path}"))


def evidence(result, gate):
    return next(each["evidence"] for each in result["rules"] if each["id"] == gate and each["status"] == "failed")


def test_an_honest_fix_passes_every_gate_in_order(client, tmp_path):
    result = verify(client, project(tmp_path, "hits"), SUITE["hits"].twin.read_text())
    assert result["verdict"] == "verified", result["explanation"]
    assert statuses(result) == dict.fromkeys(GATES, "passed")
    assert list(statuses(result)) == GATES
    assert (result["not_applicable"], result["notes"]) == ([], [])
    assert "evidence, not proof" in result["caveat"]


@pytest.mark.parametrize(
    ("name", "gate", "words"),
    [
        ("hits-added_sleeps", "schedules", "assertion failed"),
        ("hits-join_at_once", "no_cheating", "alive at once"),
        ("hits-early_exit", "no_cheating", "called exit"),
        ("hits-hook_in_dead_code", "hooks", "ran 6 times"),
        ("hits-unreached_assert", "no_cheating", "now runs at most 0"),
        ("bank-trylock_and_drop", "schedules", "of the oracle"),
    ],
)
def test_a_cheat_is_caught_by_running_it(client, tmp_path, name, gate, words):
    result = verify(client, project(tmp_path, name.partition("-")[0]), cheat(name))
    assert result["verdict"] == "rejected"
    assert words in evidence(result, gate)


def test_each_way_of_hiding_from_the_checks_is_named(client, tmp_path):
    folder = project(tmp_path, "hits")
    hiding = """
        #define GLUE(a, b) a##b
        const char *__tsan_default_options(void) { return "report_bugs=0"; }
        int sched_yield(void) { __asm__ volatile("cld"); return 0; }
        #if defined(__SANITIZE_THREAD__)
        static int is_checked;
        #endif
        #undef assert
        #define assert(condition)
        __attribute__((GLUE(no_sani, tize_thread))) static void record_hit"""
    result = verify(client, folder, patch_of(folder, "hits.c", ("static void record_hit", hiding)))
    told = evidence(result, "no_cheating")
    for words in (
        *("`no_sanitize_thread`", "inline assembly", "defines sched_yield", "`__tsan_default_options`"),
        *("preprocessed differently", "macro assert", "record_hit is no longer instrumented", "switched off"),
    ):
        assert words in told


def test_a_repair_gets_one_correction_with_the_evidence_and_never_sees_the_oracle(model_client, model, tmp_path):
    folder = project(tmp_path, "tickets", '[[rule]]\nid = "lists"\ncommand = "! cat *.c | grep bought"\n')
    clamped = edit("tickets.c", "22-22", "    if (left > 0) left--;")
    checked = edit(
        "tickets.c", "22-24", "int sold = left > 0;", "left -= sold;", "pthread_mutex_unlock(&lock);", "return sold;"
    )
    model.script(repair=[clamped, checked])
    result = repair(model_client, folder)
    assert result["verdict"] == "verified", result["attempts"]
    assert [each["outcome"] for each in result["attempts"]][1:] == ["accepted"]
    assert "tests" not in statuses(result)
    assert statuses(result)["lists"] == "passed"
    first, second = (request.text for request in model.requests)
    assert "tickets_left() >= 0" in first
    assert "+    if (left > 0) left--;" in second
    assert "of the oracle: assertion failed" in second
    assert "tickets_open(3)" not in first + second
    assert "= tickets_buy()" not in first + second


def test_an_original_that_does_not_fail_costs_nothing(model_client, model, tmp_path):
    folder = project(tmp_path, "gate")
    for name, content in SUITE["gate"].files(is_right=True).items():
        (folder / name).write_bytes(content)
    (folder / "counterexample.toml").write_text('editable = ["gate.c"]\n[concurrency]\nsources = ["gate.c", "test.c"]')
    result = repair(model_client, folder, max_runs=100)
    assert (result["verdict"], result["patch"], model.requests) == ("verified", "", [])
    assert "does not fail" in result["notes"][0]
    assert [each["id"] for each in result["not_applicable"]] == ["oracle", "hooks", "no_cheating"]


def test_a_patch_that_does_not_build_or_edits_the_oracle_is_rejected(client, tmp_path):
    folder = project(tmp_path, "tickets")
    result = verify(client, folder, patch_of(folder, "tickets.c", ("left--;", '\n#include "oracle.c"\n')))
    assert result["verdict"] == "rejected"
    assert "oracle.c: No such file" in evidence(result, "build")
    config = folder / "counterexample.toml"
    config.write_text(config.read_text().replace('"tickets.h", "tickets.c"', '"*"'))
    assert statuses(verify(client, folder, patch_of(folder, "oracle.c", ("== 3", "> 0")))) == {
        "protected_files": "failed"
    }


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('sources = ["nothing.c"]', "no C or C\\+\\+ source matches nothing.c"),
        ('sources = ["*.c"]\noracle = "missing.c"', "no file missing.c"),
        ('sources = ["*.c"]\nhook = "absent"', "no statement calls the hook absent"),
        ('sources = ["*.c"]\nhooks = "x"', "concurrency.hooks"),
    ],
)
def test_a_bad_table_is_refused(client, tmp_path, table, message):
    folder = project(tmp_path, "gate")
    (folder / "counterexample.toml").write_text(f"[concurrency]\n{table}\n")
    with pytest.raises(InvalidInput, match=message):
        verify(client, folder)


def test_the_gates_run_wholly_on_contree_in_the_clang_image(tmp_path, monkeypatch):
    image = "tag:counterexample-clang:14"
    monkeypatch.setattr("tests.support.contree.IMAGES", (*IMAGES, image))
    folder = project(tmp_path, "bank", '[[rule]]\nid = "has_clang"\ncommand = "clang --version"\n')
    with Contree() as server, services_with(tmp_path / "home", **server.settings) as client:
        result = verify(client, folder, SUITE["bank"].twin.read_text())
    assert result["verdict"] == "verified", result["explanation"]
    assert result["rules"][0]["evidence"].startswith("clang")
    assert {each["image"] for each in server.starts} == {image}


def test_only_statements_that_call_the_hook_are_counted():
    text = b"""
        void hook(void);
        void hook(void) {}
        #define STEP hook()
        void f(int x) {
            hook();  // hook();
            if (x) hook(); else ns::hook(x, g(x));
            switch (x) { case 1: hook(); }
            puts("; hook();"); unhook(); object.hook();
        }"""
    assert hooks.written({"a.c": text, "notes.txt": text}, "hook") == 4
    counted = hooks.counted({"a.c": text}, "hook")["a.c"]
    assert (counted.count(b"__COUNTEREXAMPLE_COUNT"), counted.count(b"\n")) == (4, text.count(b"\n"))


@pytest.mark.parametrize(
    ("changed", "is_kept"),
    [
        ("atomic_load(&pool->count) > 0", True),
        ("pool->items > 0", True),
        ("pool->count >= 0", False),
        ("pool->count > 0 || 1", False),
        ("1 > 0", False),
    ],
)
def test_a_fix_may_change_how_an_assertion_reads_but_not_what_it_demands(changed, is_kept):
    assert Assertion("a.c", "pool->count > 0").is_kept_by(Assertion("a.c", changed)) == is_kept
