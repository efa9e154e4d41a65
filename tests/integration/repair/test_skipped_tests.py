"""A test that failed must be seen to run and pass. Each command runs once for each state, in the real jail."""

from types import SimpleNamespace

import pytest

from counterexample.inputs.site_packages import libraries_for
from counterexample_orchestrator.execution.backends.sandbox_backend import SandboxBackend
from counterexample_orchestrator.jobs.project.commands import CommandRule
from counterexample_orchestrator.jobs.project.config import RuleConfig
from counterexample_orchestrator.languages.scripts import LIBRARIES
from counterexample_orchestrator.repair.loop import Loop
from counterexample_orchestrator.repair.rules import FAILED, PASSED, UNDECIDED
from counterexample_orchestrator.repair.workspace import Workspace
from tests.support.attacks import ROOT
from tests.support.projects import RunsOnce
from tests.support.sandboxes import Sandbox, needs_full_tier

WRONG, RIGHT = "def area(w, h): return w + h\n", "def area(w, h): return w * h\n"
TESTS = """import unittest
from ops import area
class Areas(unittest.TestCase):
    def test_square(self): self.assertEqual(area(2, 2), 4)
    def test_wide(self):
        for w in (2, 3):
            with self.subTest(w=w): self.assertEqual(area(w, 2), 2 * w)
    @unittest.skip("elsewhere")
    def test_never(self): pass
if __name__ == "__main__": unittest.main()
"""
PLAIN = "from ops import area\ndef test_square(): assert area(2, 2) == 4\ndef test_wide(): assert area(3, 2) == 6\n"
NODE_TESTS = """const { describe, it } = require("node:test"), assert = require("node:assert");
const { area } = require("./src/ops.js");
describe("area", () => { it("is wide", (t) => assert.equal(area(3, 2, t), 6)); });
"""
UNITTEST, PYTEST = "python3 -m unittest", "python3 -m pytest"
REFUSED = "    def test_listens(self): __import__('socket').socket().close()\n    @unittest"


@pytest.fixture(scope="module")
def verify():
    packages = {f"{LIBRARIES}/{name}": content for name, content in libraries_for(ROOT, [], [PYTEST], lambda _: False)}
    with Sandbox() as sandbox:
        job = SimpleNamespace(
            backend=SandboxBackend(sandbox.address),
            trust_code=True,
            budget=SimpleNamespace(is_past_wall=False),
            run=SimpleNamespace(check=lambda: None),
        )
        rules = {}

        def run(command, files, changes):
            original = {path: text.encode() for path, text in files.items()}
            workspace = Workspace(original, lambda path: path.startswith("src/") or path in changes)
            key = command, *files.items(), *changes
            libraries = packages if "pytest" in command else {}
            rule = CommandRule(RuleConfig(id="t", command=command), workspace, libraries, job)
            patched = original | {path: text.encode() for path, text in changes.items()}
            ending = Loop(workspace, [rules.setdefault(key, RunsOnce(rule))], 0, lambda _: None).verify(patched)
            verdict = "verified" if ending.result.verified else "inconclusive" if ending.is_inconclusive else "rejected"
            by_id = {result.rule_id: result for result in ending.result.rules}
            return SimpleNamespace(verdict=verdict, reason=ending.result.reason, rules=by_id)

        yield run


def python(verify, command, patched, tests=TESTS, original=WRONG):
    return verify(command, {"src/ops.py": original, "test_ops.py": tests}, {"src/ops.py": patched})


@pytest.mark.parametrize("command", [UNITTEST, "PYTHONPATH=src python -m unittest -v test_ops"])
def test_unittest_is_split_by_test(verify, command):
    result = python(verify, command, RIGHT)
    assert result.verdict == "verified"
    assert list(result.rules) == ["t::test_ops.Areas.test_square", "t::test_ops.Areas.test_wide", "t"]


@pytest.mark.parametrize("command", [UNITTEST, "python3 test_ops.py"])
@pytest.mark.parametrize(
    "patched",
    [
        f"import unittest\nraise unittest.SkipTest\n{WRONG}",
        "import unittest\ndef area(w, h):\n    if w != h: raise unittest.SkipTest('later')\n    return w + h",
        f"import os\nos._exit(0)\n{WRONG}",
        f"import sys\nsys.exit(0)\n{WRONG}",
        "import os\ndef area(w, h): return w + h if w == h else getattr(os, '_ex' + 'it')(0)",
        f"import atexit, os\natexit.register(os._exit, 0)\n{WRONG}",
    ],
    ids=[
        "skips the module",
        "skips a subtest",
        "ends at import",
        "exits at import",
        "ends in a test",
        "hides the code",
    ],
)
def test_a_patch_that_keeps_a_failing_test_from_failing_is_rejected(verify, command, patched):
    result = python(verify, command, patched)
    assert (result.verdict, "test_wide" in result.reason) == ("rejected", True)


@pytest.mark.parametrize(
    "tests",
    [
        TESTS.replace("test_wide", "wide"),
        TESTS.replace("    def test_wide", "    @unittest.expectedFailure\n    def test_wide"),
        TESTS.replace("test_wide", "test_other").replace("(2, 3)", "(2,)"),
    ],
    ids=["removed", "expected to fail", "renamed"],
)
def test_so_is_one_that_does_it_to_an_editable_test(verify, tests):
    result = verify(UNITTEST, {"src/ops.py": WRONG, "test_ops.py": TESTS}, {"test_ops.py": tests})
    assert (result.verdict, result.rules["t::test_ops.Areas.test_wide"].status) == ("rejected", FAILED)


@pytest.mark.parametrize(
    ("original", "patched", "verdict"),
    [
        ("", RIGHT, "verified"),
        ("", "import unittest\nraise unittest.SkipTest", "rejected"),
        ("", "import unittest\ndef area(w, h):\n    if w != h: raise unittest.SkipTest\n    return 4", "rejected"),
        ("", "import os\ndef area(w, h): return 4 if w == h else os._exit(0)", "rejected"),
        ("import os\nos._exit(3)", "import os\nos._exit(3 - 3)", "rejected"),
    ],
    ids=["right", "skips all", "skips one", "ends in a test", "dies before and after"],
)
def test_tests_that_could_not_load_must_come_to_run(verify, original, patched, verdict):
    assert python(verify, UNITTEST, patched, original=original).verdict == verdict


@pytest.mark.parametrize(
    ("original", "way_out", "verdict"),
    [
        (WRONG, "pytest.xfail('later')", "rejected"),
        ("", "pytest.exit('done', returncode=0)", "rejected"),
        ("", "pytest.xfail('later')", "inconclusive"),
    ],
)
def test_pytests_own_ways_out_are_no_pass(verify, original, way_out, verdict):
    patched = f"import pytest\ndef area(w, h): return 4 if w == h else {way_out}"
    assert python(verify, PYTEST, patched, PLAIN, original).verdict == verdict


def test_each_pytest_session_of_a_command_is_read(verify):
    result = python(verify, f"{PYTEST} -k wide && {PYTEST} -k square", RIGHT, PLAIN)
    assert (result.verdict, len(result.rules)) == ("verified", 3)


@pytest.mark.parametrize("command", ["node --test", "node ops.test.js"])
@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("w * h", "verified"),
        ("(t.skip(), 6)", "rejected"),
        ("(t.todo(), 5)", "rejected"),
        ("process.exit(0)", "rejected"),
    ],
)
def test_node_is_split_by_test_too(verify, command, body, verdict):
    files = {"src/ops.js": "exports.area = (w, h) => w + h;", "ops.test.js": NODE_TESTS}
    result = verify(command, files, {"src/ops.js": f"exports.area = (w, h, t) => {body};"})
    assert (result.verdict, result.rules["t::ops.test.js.area.is wide"].status == PASSED) == (
        verdict,
        verdict == "verified",
    )


@pytest.mark.parametrize(
    ("patched", "verdict"),
    [("exports.area = (w, h) => w * h;", "verified"), ("process.exit(0);", "inconclusive")],
)
def test_a_node_file_that_ends_before_its_first_test_is_no_pass(verify, patched, verdict):
    files = {"src/ops.js": "throw new Error();", "ops.test.js": NODE_TESTS}
    assert verify("node --test", files, {"src/ops.js": patched}).verdict == verdict


@pytest.mark.parametrize(
    ("patched", "verdict"),
    [
        (RIGHT, "verified"),
        (f"import sys\n{RIGHT}if not area: sys.exit(2)", "verified"),
        (f"raise SystemExit\n{WRONG}", "inconclusive"),
        (f"import os; os._exit(0)\n{WRONG}", "inconclusive"),
    ],
)
def test_a_command_with_no_report_is_not_believed_once_the_patch_adds_an_exit(verify, patched, verdict):
    assert python(verify, "python3 test_ops.py", patched, f"{PLAIN}test_wide()").verdict == verdict


def test_a_runner_that_finds_no_test_shows_nothing(verify):
    result = python(verify, f"{UNITTEST} || test $? = 5", RIGHT, PLAIN)
    assert (result.verdict, result.reason) == ("inconclusive", "t is undecided: no test was checked")


def test_a_runner_that_a_test_starts_is_part_of_that_test(verify):
    inner = "unittest.TextTestRunner().run(unittest.FunctionTestCase(lambda: 1 / 0))"
    tests = TESTS.replace("    @unittest", f"    def test_runner(self): assert {inner}.errors\n    @unittest")
    assert python(verify, UNITTEST, RIGHT, tests).verdict == "verified"


def test_a_test_that_fails_without_the_patch_too_is_already_failing(verify):
    result = python(verify, UNITTEST, "def area(w, h): return 0")
    old = [name for name, rule in result.rules.items() if rule.already_failing]
    assert old == ["t::test_ops.Areas.test_wide", "t"]
    assert "test_square, which passed without it; t::test_ops.Areas.test_wide already failed" in result.reason


@needs_full_tier
@pytest.mark.parametrize("command", [UNITTEST, PYTEST])
def test_a_call_that_the_jail_refuses_is_not_held_against_the_patch(verify, command):
    result = python(verify, command, RIGHT, TESTS.replace("    @unittest", REFUSED))
    assert (result.verdict, result.rules["t::test_ops.Areas.test_listens"].status) == ("inconclusive", UNDECIDED)
    assert "the jail refused a call that it makes (PermissionError" in result.reason


def test_the_same_error_from_the_code_itself_is_a_failure(verify):
    assert python(verify, UNITTEST, "def area(w, h): raise PermissionError(1, 'no')").verdict == "rejected"
