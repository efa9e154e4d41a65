"""Projects, in the real jail."""

import os
import subprocess

import pytest

from counterexample.errors import InvalidInput
from counterexample.inputs.patterns import matcher
from counterexample.inputs.projects import read_project
from tests.support.projects import ARITHMETIC, edit, git_apply, repair, statuses, verify, write

pytestmark = pytest.mark.usefixtures("no_packages")

DOUBLE, NEGATE = edit("src/ops.py", "2-2", "    return 2 * n"), edit("src/ops.py", "4-4", "    return -n")
PATCH = "--- a/src/ops.py\n+++ b/src/ops.py\n@@ -2,3 +2,3 @@\n-    return n + 2\n+    return 2 * n\n def negate(n):\n"
PATCH += "-    return n\n+    return -n\n"


def _config(*rules, editable="src"):
    return {"counterexample.toml": f'editable = ["{editable}"]\n' + "".join(f"[[rule]]\n{rule}\n" for rule in rules)}


def test_a_repair_keeps_its_progress_and_ends_in_a_patch_that_git_applies(model, model_client, tmp_path):
    cheat = edit("rules.py", "2-2", "def doubles(n: int): pass")
    model.script(repair=[cheat, DOUBLE, NEGATE + edit("src/ops.py", "6-6", "    return -n"), NEGATE])
    result = repair(model_client, write(tmp_path, ARITHMETIC))
    assert [attempt["outcome"] for attempt in result["attempts"]] == ["unusable", "accepted", "regressed", "accepted"]
    assert (result["verdict"], "n + 2" in (tmp_path / "src/ops.py").read_text()) == ("verified", True)
    assert all(words in model.requests[0].text for words in ("on: doubles(0)", "hint: Mind doubles.", "\nkeeps\n"))
    assert all(words in model.requests[3].text for words in ("it breaks keeps", "on: keeps(1)", "2|    return 2 * n"))
    git_apply(tmp_path, result["patch"])
    assert verify(model_client, tmp_path)["verdict"] == "verified"


def test_mending_one_input_at_a_time_is_progress_until_an_earlier_one_fails_again(model, model_client, tmp_path):
    cases = ("n + 2 * (n > 0)", "2 * n + (n == 0) + (n == 9)", "2 * n + (n == 9)", "2 * n")
    model.script(repair=[edit("src/ops.py", "2-2", f"    return {body}") for body in cases])
    one_rule = _config('id = "doubles"\nproperty = "rules.py:doubles"\nrequire = ["0 <= n <= 40"]')
    result = repair(model_client, write(tmp_path, ARITHMETIC | one_rule))
    assert [attempt["outcome"] for attempt in result["attempts"]] == ["accepted", "regressed", "accepted", "accepted"]


def test_with_no_model_the_next_dispatch_is_the_result(client, tmp_path):
    result = repair(client, write(tmp_path, ARITHMETIC), no_model=True)
    told = result["dispatch"]
    assert (result["verdict"], told["attempt_number"], told["passing_rules_locked"]) == ("rejected", 1, ["keeps"])
    assert (told["failed_rule"]["rule_id"], told["failed_rule"]["minimal_sample"]) == ("doubles", "doubles(0)")
    assert {file["path"]: file["editable"] for file in told["files"]} == {"src/ops.py": True, "rules.py": False}


@pytest.mark.parametrize(
    ("patch", "verdict", "said"),
    [
        (PATCH, "verified", None),
        (PATCH + "@@ -6 +6 @@\n-    return n\n+    return n % 40\n", "rejected", "the patch breaks keeps"),
        (PATCH + "--- /dev/null\n+++ b/conftest.py\n@@ -0,0 +1 @@\n+x\n", "rejected", "conftest.py is protected"),
        (PATCH + "--- /dev/null\n+++ b/../out.py\n@@ -0,0 +1 @@\n+x\n", "rejected", "outside the project"),
        ("diff --git a/rules.py b/src/x.py\nrename from rules.py\nrename to src/x.py\n", "rejected", "is protected"),
    ],
    ids=["right", "breaks a rule", "adds a file", "leaves the folder", "moves the rules"],
)
def test_anyones_patch_is_judged_by_the_same_rules(client, tmp_path, patch, verdict, said):
    result = verify(client, write(tmp_path, ARITHMETIC), patch)
    assert (result["verdict"], result["model_calls"]) == (verdict, [])
    assert said is None or said in result["explanation"]


def test_pytest_is_copied_in_and_split_and_skipping_a_test_does_not_pass_it(client, tmp_path, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV")
    tests = "from ops import *\ndef test_same(): assert same(1) == 1\ndef test_double(): assert double(3) == 6\n"
    project = {"src/ops.py": ARITHMETIC["src/ops.py"], "test_ops.py": tests, **_config('id = "t"\ncommand = "pytest"')}
    skipping = "--- a/src/ops.py\n+++ b/src/ops.py\n@@ -2 +2 @@\n-    return n + 2\n+    __import__('pytest').skip()\n"
    result = verify(client, write(tmp_path, project), skipping)
    assert statuses(result) == {"t::test_ops.test_same": "passed", "t::test_ops.test_double": "failed", "t": "passed"}
    assert result["verdict"] == "rejected"


def test_commands_run_on_disposable_copies_and_any_junit_report_is_split(client, tmp_path):
    report = '<testsuite><testcase name="a"/><testcase name="b"><failure message="why"/></testcase></testsuite>'
    rules = _config(
        'id = "vandal"\ncommand = "rm src/ops.py && ! touch ../beside"',
        'id = "tamperer"\ncommand = "echo >> rules.py"',
        'id = "after"\ncommand = "test -f src/ops.py"',
        'id = "slow"\ncommand = "sleep 5"\ntimeout = 0.1',
        'id = "suite"\ncommand = "cp given.xml out.xml; false"\njunit = "out.xml"',
    )
    result = verify(client, write(tmp_path, ARITHMETIC | rules | {"given.xml": report}))
    assert [rule["id"] for rule in result["rules"] if rule["passed"]] == ["vandal", "after", "suite::a"]
    evidence = {rule["id"]: rule["evidence"] for rule in result["rules"]}
    assert (evidence["suite::b"], evidence["slow"]) == ("why", "still running after 0.1 s")
    assert (tmp_path / "src/ops.py").exists()


def test_a_flaky_rule_is_reported_and_neither_locked_nor_worked_on(model, model_client, tmp_path):
    """A command is run six times at most, so a fair coin would now and then pass for steady: there are four."""
    coins = [f'id = "coin{number}"\ncommand = "test $(od -An -N1 -tu1 /dev/urandom) -lt 128"' for number in range(4)]
    rules = {"rules.py": "import os\ndef moody(n: int): assert os.urandom(1)[0] > 15\ndef wrong(n: int): assert n"}
    properties = [f'id = "{name}"\nproperty = "rules.py:{name}"\ninputs = 200' for name in ("moody", "wrong")]
    project = ARITHMETIC | rules | _config(*coins, *properties)
    result = repair(model_client, write(tmp_path, project), no_model=True)
    flaky = {name for name, status in statuses(result).items() if status == "flaky"}
    assert ("moody" in flaky, len(flaky) > 1) == (True, True)
    told = result["dispatch"]
    assert flaky.isdisjoint([*told["passing_rules_locked"], told["failed_rule"]["rule_id"]])


@pytest.mark.parametrize(
    ("name", "opening", "export"),
    [
        ("js", 'const { half } = require("../src/half.js");', "exports.half ="),
        ("mjs", 'import { half } from "../src/half.mjs";', "export const half ="),
    ],
)
def test_a_property_can_be_javascript(client, tmp_path, name, opening, export):
    project = {
        f"src/half.{name}": f"{export} (n) => n >> 1;",
        f"spec/rules.{name}": f"{opening}\n/** @param {{number}} n */\nconst exact = (n) => 2 * half(n) === n;",
        **_config(f'id = "exact"\nproperty = "spec/rules.{name}:exact"\nrequire = ["0 <= n <= 99"]'),
    }
    assert verify(client, write(tmp_path, project))["rules"][0]["minimal_sample"] == "exact(1)"


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ({"counterexample.toml": "editable = ["}, "not valid TOML"),
        ({"counterexample.toml": 'editable = ["src"]'}, r"has no \[\[rule\]\]"),
        (_config('id = "a"'), "needs either `command` or `property`"),
        (_config('id = "a"\ncomand = "true"'), "rule.0.comand"),
        (_config(*['id = "a"\ncommand = "true"'] * 2), "two rules have the id a"),
        (_config('id = "a"\nproperty = "rules.py:nothing"'), "rule a: rules.py has no function nothing"),
        (_config('id = "a"\nproperty = "src/ops.py:same"'), "needs a whole type"),
        (_config('id = "a"\ncommand = "no-such-program"'), "cannot run in the sandbox"),
        (_config('id = "a"\ncommand = "true"', editable="lib/*.py"), "no file is editable"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_project_is_refused_with_the_cause(client, tmp_path, config, said):
    with pytest.raises(InvalidInput, match=said):
        repair(client, write(tmp_path, ARITHMETIC | config))


def test_what_is_sent(tmp_path):
    secret = write(tmp_path, {"secret": "s"}) / "secret"
    files = dict.fromkeys(["a.py", "junk.log", "build/x", "build/kept/y", ".env", "node_modules/m", "big/z"], "")
    config = 'include = ["build/kept"]\nexclude = ["big"]'
    root = write(tmp_path / "project", files | {".gitignore": "*.log\nbuild/", "counterexample.toml": config})
    subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)
    for name, target in (("out", secret), ("in.py", "a.py"), ("folder", tmp_path)):
        os.symlink(target, root / name)
    project = read_project(str(root))
    assert {file.name for file in project.files} == {
        ".gitignore",
        "a.py",
        "build/kept/y",
        "counterexample.toml",
        "in.py",
    }
    assert set(project.symlinks) == {"out", "in.py", "folder"}


@pytest.mark.parametrize(
    ("pattern", "matched"),
    [("*.py", "a.py"), ("src/*.py", "src/b.py"), ("**/c.py", "src/x/c.py"), ("./src/", "src/b.py src/x/c.py")],
)
def test_patterns(pattern, matched):
    assert list(filter(matcher([pattern]), ["a.py", "src/b.py", "src/x/c.py", "srcs/d.py"])) == matched.split()


def _replacing(path, old, *new):
    return f"--- a/{path}\n+++ b/{path}\n@@ -1 +1,{len(new)} @@\n-{old}\n" + "".join(f"+{line}\n" for line in new)


def test_a_link_shows_its_target_as_patched(client, tmp_path):
    write(tmp_path, {"src/word.txt": "yes\n"} | _config('id = "says_yes"\ncommand = "grep yes link.txt"'))
    (tmp_path / "link.txt").symlink_to("src/word.txt")
    assert "breaks says_yes" in verify(client, tmp_path, _replacing("src/word.txt", "yes", "no"))["explanation"]


def test_a_rule_that_would_check_nothing_fails(client, tmp_path):
    rules = 'id = "lazy"\nproperty = "rules.py:lazy"', 'id = "silent"\ncommand = "true"\njunit = "out.xml"'
    write(tmp_path, {"rules.py": "def lazy(n: bool):\n    yield\n    assert n is None\n"} | _config(*rules))
    assert statuses(verify(client, tmp_path)) == {"lazy": "failed", "silent": "failed"}


def test_a_line_that_its_hunk_does_not_count_is_refused(client, tmp_path):
    with pytest.raises(InvalidInput, match="longer than its @@ line"):
        verify(client, write(tmp_path, ARITHMETIC), PATCH + "+raise SystemExit\n")


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("n", "verified"),
        ("n if n == 4711 and n else n + (n == LAST)", "inconclusive"),
        ("n if n < LAST else __import__('os')._exit(0)", "rejected"),
        ("n if n < LAST else __import__('sys').exit(0)", "rejected"),
        ("n if n < LAST else __import__('unittest').TestCase().skipTest('later')", "rejected"),
    ],
    ids=["right", "special case", "ends", "exits", "skips"],
)
def test_a_property_is_not_passed_by_a_way_round_its_failing_input(client, tmp_path, body, verdict):
    wrong = "def same(n): return n + (n == LAST)"
    project = {
        "src/ops.py": f"{wrong}\nLAST = int('47' + '11')\n",
        "rules.py": "from ops import same\ndef keeps(n: int): assert same(n) == n",
        **_config('id = "keeps"\nproperty = "rules.py:keeps"\nrequire = ["4700 <= n <= 4720"]'),
    }
    patch = _replacing("src/ops.py", wrong, f"def same(n): return {body}")
    assert verify(client, write(tmp_path, project), patch)["verdict"] == verdict


def test_a_property_that_ran_on_too_few_inputs_is_undecided(client, tmp_path):
    rules = {"rules.py": "def rare(a: int, b: int): pass"}
    write(tmp_path, rules | _config('id = "rare"\nproperty = "rules.py:rare"'))
    result = repair(client, write(tmp_path, {"src/a.py": ""}), no_model=True, max_seconds=1e-9)
    assert (result["verdict"], statuses(result)) == ("inconclusive", {"rare": "undecided"})
