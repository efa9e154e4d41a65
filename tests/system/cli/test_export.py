"""`--export`. The exported tests are really run, on a wrong solution and on a right one."""

import json
import math
import os
import re
import subprocess
import sys
from textwrap import dedent
from typing import NamedTuple

import pytest

from counterexample.cli import exporting
from counterexample.errors import InvalidInput
from counterexample.integrations.export import files
from counterexample.v1 import report_pb2 as pb
from counterexample.values import to_message
from tests.support.attacks import JavaScript, request, source_file
from tests.support.terminal import COIN_ATTACK

NONE = object()
ODD = "\"'''\\ {{name}} ${x} `\n%end\r\u2028\ud800\0é😀 */"
CRASH, TIMEOUT, MEMORY = pb.FAILURE_KIND_CRASH, pb.FAILURE_KIND_TIMEOUT, pb.FAILURE_KIND_MEMORY


def report(args=(), expected=NONE, *, types=(), stdin=None, earlier=(), actual=NONE, kind=None, shown=None, **spec):
    kind = kind or pb.FAILURE_KIND_WRONG_ANSWER
    finding = pb.Finding(
        kind=kind,
        call=pb.Call(args=map(to_message, args), stdin=stdin),
        expected=shown,
        expected_value=None if expected is NONE else to_message(expected),
        actual="?" if actual is NONE else ascii(actual),
        actual_value=None if actual is NONE else to_message(actual),
        line=spec.pop("line", 0),
        earlier_calls=[pb.Call(args=map(to_message, call)) for call in earlier],
    )
    parameters = [pb.Parameter(name=name, type=hint) for name, hint in zip("abc", types, strict=False)]
    spec = {"function": "f", "tolerance": 1e-6, "time_limit_seconds": 2, "memory_limit_bytes": 128 << 20} | spec
    return pb.Report(finding=finding, spec=pb.Spec(parameters=parameters, **spec), solution_name="solution.py")


class Trial(NamedTuple):
    report: pb.Report
    # With <wrong|right> where the two solutions differ.
    python: str
    javascript: str
    encoding: str = "utf-8"


CALLS = "list[list[Literal['add'], ListNode] | list[Literal['all']]]"
TRIALS = {
    "driver": Trial(
        report([2], 5),
        """
        import sys
        def main():
            print(f(read()))
        def read():
            return int(sys.stdin.readline())
        n = int(input())
        twice = n * 2
        SQUARES = [n * n for n in range(9)]
        def f(n): return SQUARES[n] + f.extra + len(aliases)
        f.extra, aliases = <-1|0>, list([f])
        main()
        while True: f(1)
        """,
        """
        const lines = require("fs").readFileSync(0, "utf8").match(/\\d+/g);
        const n = lines[0];
        const SQUARES = [0, 1, 2]
          .map((i) => i * i); // f(n)
        /** Calls f(). */
        var f = function (n) { return SQUARES[n] + aliases.length - <1|0>; };
        const aliases = Array.of(f);
        function main() { for (;;) f(n); }
        (function () { main(); })();
        """,
    ),
    "site": Trial(
        report([[3, 1, 3]], [[1], [3, 3]], owner="Solution", any_order=True),
        """
        class Solution:
            def f(self, a: List[int]):
                return ((k,) * <1|pow(c, 1, 9)> for k, c in Counter(a).items())
        print(Solution().f(eval(input())))
        """,
        "class Solution { f(a) { return [<[3]|[3, 3]>, [1]]; } }",
    ),
    "linked": Trial(
        report([[[1, 2], []]], [2, 1], types=["list[ListNode]"]),
        "def f(a):\n    head = a[0].next\n    head.next = a[0]\n    a[0].next = <head|a[1]>\n    return head",
        "function f([a, b]) { const head = a.next; head.next = a; a.next = <head|b>; return head; }",
    ),
    "tree": Trial(
        report([[1, None, 2]], [1, 2], types=["TreeNode"], answer_in=0),
        "def f(a):\n    a.left, a.right = a.right, <a.right|None>",
        "function f(a) { a.left = a.right; <|a.right = null;> }",
    ),
    "makes_nodes": Trial(
        report([0], []),
        "def f(a): return TreeNode(a) if <True|a> else None",
        "const f = (a) => (<true|a> ? new TreeNode(a) : null);",
    ),
    "prefix": Trial(
        report([[2, 1]], [1], answer_in=0, answer_is_prefix=True),
        "def f(a):\n    a.sort()\n    return <2|1>",
        "exports.f = function (a) { a.sort(); return <2|1>; };",
    ),
    "class": Trial(
        report([7, [["all"], ["add", [1]], ["all"]]], [[7], None, [7, 1]], types=["int", CALLS], is_class=True),
        """
        class f:
            def __init__(self, a): self.a = [a]
            def add(self, node):
                self.a.append(<0|node.val>)
                return self
            def all(self): return self.a
        """,
        """
        var f = function (a) { this.a = [a]; };
        f.prototype.add = function (node) { return this.a.push(<0|node.val>); };
        f.prototype.all = function () { return this.a; };
        """,
    ),
    "class_answering_nothing": Trial(
        report([[["get"]]], [None], is_class=True, actual=[0]),
        "class f:\n    def get(self): return <0|None>",
        "class f { get() { return <0|undefined>; } }",
    ),
    "earlier": Trial(
        report([1], 1, earlier=[[0], [2]]),
        "def f(a, seen=[]):\n    seen.append(2 // a)\n    return <len(seen)|1>",
        "let seen = 0;\nfunction f(a) { if (!a) throw 1; return <++seen|1>; }",
    ),
    "floats": Trial(
        report([math.inf, -0.0], [0.3, math.nan, -math.inf]),
        "def f(a, b): return [0.1 + <0.2001|0.2>, a - a, a * float(str(b)[:2] + '1')]",
        "const f = (a, b) => [0.1 + <0.2001|0.2>, a - a, a / b];",
    ),
    "big": Trial(
        report([10**5000, 1], 10**5000 + 1, types=["int", "int"]),
        "def f(a, b): return a + <0|b>",
        "/** @param {bigint} b */\nfunction f(a, b) { return a + <0n|b>; }",
    ),
    "bulky": Trial(
        report([[[number] for number in range(3000)], [0] * 99, "a" * 99], 3198),
        "def f(*all): return sum(map(len, all)) - <1|0>",
        "const f = (a, b, c) => a.length + b.length + c.length - <1|0>;",
    ),
    "text": Trial(
        report([ODD], ODD, actual=ODD[:20]), "def f(a): return a[<1|0>:]", "const f = (a) => a.slice(<1|0>);"
    ),
    "containers": Trial(
        report([{1, 2}, {"__proto__": 1}, {3: (4,)}], {"__proto__": {2, 1}, "b": (4,)}),
        "def f(a, b, c): return {'b': c[3], **{key: <list|set>(a) for key in b}}",
        "const f = (a, b, c) => new Map([['b', c.get(3)], [Object.keys(b)[0], <[...a]|new Set([...a].reverse())>]]);",
    ),
    "async_module": Trial(
        report([1], 2),
        "async def f(a): return a + <0|1>",
        """
        import fs, { readFileSync as read } from "node:fs";
        export default async function f(a) { <b = 1;|> return a + (read === fs.readFileSync); }
        console.log(await f(JSON.parse(read(0))));
        """,
    ),
    "saved_oddly": Trial(
        report([1], 2), "def f(a):\r\n\u00a0\u00a0return a + <0|1>", "const f = (a) => a + <0|1>;", "utf-16"
    ),
    "crash": Trial(
        report([1], kind=CRASH, line=2),
        "<|import math>\ndef f(a): yield math.sqrt(a)",
        "function* f(a) { yield <a.b.c|a>; }",
    ),
    "exit": Trial(
        report([1], kind=CRASH), "import os\ndef f(a): <os._exit(0)|pass>", "function f(a) { <process.exit(0);|> }"
    ),
    "timeout": Trial(
        report([1], 1, kind=TIMEOUT, time_limit_seconds=0.2),
        "def f(a): return <sum(range(10**10)) * 0 + a|a>",
        "function f(a) { const end = Date.now() + <20000|0>; while (end > Date.now()); return a; }",
    ),
    "memory": Trial(
        report([1], kind=MEMORY),
        "def f(a): return len([0] * <3 * 10**7|9>)",
        "const f = (a) => new Uint8Array(<2e8|9>).fill(1).length;",
    ),
    "checker": Trial(
        report([4], [1, 3], actual=[0, 3], has_checker=True),
        "def f(a): return <(0, 3)|(2, 2)>",
        "const f = (a) => <[0, 3]|[2, 2]>;",
    ),
    "class_with_no_wrong_answer_stored": Trial(
        report([[["get"]]], [None], is_class=True),
        "class f:\n    def get(self): return <0|None>",
        "class f { get() { return <0|undefined>; } }",
    ),
    "program": Trial(
        report(stdin="é 1\n", expected="YES é\n0.3333333\n", any_case=True),
        "a, b = input().split()\nprint('Yes', a, int(b) / <3.01|3>)",
        "const [a, b] = require('fs').readFileSync(0, 'utf8').split(' ');\nconsole.log('Yes', a, b / <3.01|3>);",
    ),
    "program_digits": Trial(report(stdin="", expected="3"), "print(<3.0|3>)", "console.log(<'3.0'|3>);", "utf-16"),
    "program_format": Trial(
        report(stdin="", expected="0.50", exact_numbers=True), "print('0.<5|50>')", "console.log('0.<5|50>');"
    ),
    "program_checker": Trial(
        report(stdin="", expected="1 3", actual="0 3", has_checker=True), "print(<0|2>, 3)", "console.log(<0|2>, 3);"
    ),
    "program_crash": Trial(report(stdin="1\n", kind=CRASH), "exit(<1|0>)", "process.exit(<1|0>);"),
    "program_timeout": Trial(
        report(stdin="1\n", kind=TIMEOUT, time_limit_seconds=0.8),
        "sum(range(<10**10|1>))",
        "setTimeout(() => {}, <20000|0>);",
    ),
}


def version(source, side):
    return re.sub(r"<([^<|]*)\|([^>]*)>", lambda both: both[side], dedent(source))


def run(command, folder):
    settings = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(command, cwd=folder, env=settings, input="", capture_output=True, text=True, errors="replace")


def pytest_results(folder):
    output = run([sys.executable, "-m", "pytest", "-v", "--tb=line", "-p", "no:cacheprovider"], folder).stdout
    return {name: word == "PASSED" for name, word in re.findall(r"test_(\w+)\.py::\w+ (PASSED|FAILED)", output)}, output


def export_both(found, source, ending, form, folder, name, encoding="utf-8"):
    for side, word in enumerate(("wrong", "right"), 1):
        solution = folder / f'it\'s a "{name}" {word}.{ending}'
        solution.write_text(version(source, 1), encoding)
        found.solution_name = str(solution)
        files.write(str(folder / "tests" / f"test_{name}_{word}.{form}"), found)
        solution.write_text(version(source, side), encoding)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "tests").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_pytest_fails_on_each_wrong_solution_and_passes_on_each_right_one(folder):
    for name, trial in TRIALS.items():
        export_both(trial.report, trial.python, "py", "py", folder, name, trial.encoding)
    results, output = pytest_results(folder / "tests")
    assert results == {f"{name}_{word}": word == "right" for name in TRIALS for word in ("wrong", "right")}, output


@pytest.mark.parametrize("name", TRIALS)
def test_node_fails_on_the_wrong_solution_and_passes_on_the_right_one(folder, name):
    trial, form = TRIALS[name], ("js", "mjs", "cjs")[len(name) % 3]
    export_both(trial.report, trial.javascript, "js", form, folder, name, trial.encoding)
    wrong, right = (run(["node", f"tests/test_{name}_{word}.{form}"], folder) for word in ("wrong", "right"))
    assert right.returncode == 0, right.stdout + right.stderr
    assert wrong.returncode == 1


def test_a_real_attack_on_a_class_is_exported_into_a_package_of_modules(client, folder):
    source = "class Stack {\n  a = [];\n  push(x) { this.a.push(x); }\n  top() { return this.a.at(<0|-1>) ?? 0; }\n}\n"
    problem = 'Input\n["Stack", "push", "top"]\n[[], [1], []]\nOutput\n[null, null, 1]\n'
    found = client.run(request(JavaScript(version(source, 1)), JavaScript(version(source, 2)), problem))
    (folder / "package.json").write_text('{"type": "module"}')
    export_both(found, source, "js", "js", folder, "stack")
    codes = [run(["node", "--test", f"tests/test_stack_{word}.js"], folder).returncode for word in ("wrong", "right")]
    assert codes == [1, 0]
    files.write("case.in", found)
    assert (folder / "case.in").read_text().splitlines()[0] == '["Stack","push","push","top"]'
    assert json.loads((folder / "case.ans").read_text())[:3] == [None, None, None]


def test_a_long_wrong_answer_that_a_checker_rejects_is_ruled_out(client, folder):
    source = "def f(n: int): return [i * i % 97 for i in range(<99|100>)]"
    checker = source_file("checker", "def check(n, answer): return len(answer) == 100")
    found = client.run(request(version(source, 1), version(source, 2), checker=checker))
    assert ("…" in found.finding.actual, len(found.finding.actual_value.list.items)) == (True, 99)
    export_both(found, source, "py", "py", folder, "long")
    assert pytest_results(folder / "tests")[0] == {"long_wrong": False, "long_right": True}


def test_an_exit_is_told_from_an_exception(client):
    bodies = ("process.exit(0)", "{ throw Error('process.exit') }")
    sources = [JavaScript(f"/** @param {{number}} n */\nconst f = (n) => {body};") for body in bodies]
    right = JavaScript("const f = (n) => n;")
    assert [client.run(request(source, right)).finding.has_exited for source in sources] == [True, False]


def test_undefined_travels_as_null_and_a_very_deep_answer_only_as_text(client):
    holes = client.run(request(JavaScript("const f = (n) => [undefined];"), JavaScript("const f = (n) => [1];")))
    assert holes.finding.actual_value == to_message([None])
    deep = "def f(n: int):\n    a = []\n    for _ in range(60): a = [a]\n    return a"
    found = client.run(request(deep, "def f(n: int): return []")).finding
    assert (found.actual[:3], found.HasField("actual_value")) == ("[[[", False)


def test_attack_and_show_export_and_keep_their_output_and_exit_codes(served):
    result = served(*COIN_ATTACK, "--json", "--export", "test_coins.py", "--export", "case.in")
    assert result.returncode == 1
    assert "Wrote test_coins.py, a test for pytest.\nWrote case.in and case.ans.\n" in result.stderr
    assert [(served.folder / name).read_text() for name in ("case.in", "case.ans")] == ["[2,3]\n4\n", "2\n"]
    assert pytest_results(served.folder)[0] == {"coins": False}

    again = served("show", json.loads(result.stdout)["run"], "--export", "test_coins.py", "--export", "case.txt")
    assert (again.returncode, (served.folder / "case.txt").read_text()) == (0, "[2,3]\n4\n")
    refused = served(*COIN_ATTACK, "--export", "brute.py")
    assert (refused.returncode, refused.stdout) == (2, "")


def test_a_simple_case_holds_no_helper_that_it_does_not_need(folder):
    (folder / "solution.py").write_text("def f(a): return 0")
    files.write("test_f.py", report([1], 2))
    assert re.findall(r"^(?:def|class) (\w+)", (folder / "test_f.py").read_text(), re.M) == [
        *("test_f", "call", "load", "words")
    ]


def test_without_the_solution_or_a_whole_answer_the_test_is_written_with_a_warning(folder):
    said = files.write("test_f.py", report([1], shown="[1, 2, … 40 more]"))
    assert "only runs the input" in said[1]
    assert "no solution.py here" in said[2]
    (folder / "solution.py").write_text("def f(a): return TreeNode(a)")
    assert pytest_results(folder)[0] == {"f": True}


@pytest.mark.parametrize(
    ("name", "solution", "complaint"),
    [
        ("case.ans", "a.py", "use .py, .js, .mjs, .cjs, .txt or .in"),
        ("missing/case.txt", "a.py", "no folder missing"),
        ("folder.txt", "a.py", "that is a folder"),
        ("x" * 300 + ".txt", "a.py", "too long"),
        ("t.js", "a.py", "for a.py use .py, .txt or .in"),
        ("t.py", "a.mjs", "for a.mjs use .js, .mjs, .cjs, .txt or .in"),
        ("t.py", "a.cpp", "for a.cpp use .txt or .in"),
        ("mine.py", "a.py", "not an earlier export"),
        ("dangling.py", "a.py", "not an earlier export"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_written_is_refused(folder, name, solution, complaint):
    (folder / "folder.txt").mkdir()
    (folder / "mine.py").write_text("")
    (folder / "dangling.py").symlink_to("nowhere")
    with pytest.raises(InvalidInput, match=complaint):
        files.check([name], solution)


def test_an_interactive_solution_has_only_its_input_exported(folder):
    found = report(stdin="5\n", is_interactive=True)
    with pytest.raises(InvalidInput, match="interactor"):
        files.write("t.py", found)
    assert files.write("t.in", found) == ["Wrote t.in.", "No right answer is known, so there is no .ans file."]


def test_data_files_take_the_next_free_name_and_stay_in_pairs(folder):
    for found in (report([1], 2), report([1], 2), report([1], 3), report([1]), report([1], 3)):
        files.write("a.in", found)
    written = {path.name: path.read_text() for path in folder.glob("a*")}
    assert written == {"a.in": "1\n", "a.ans": "2\n", "a-2.in": "1\n", "a-2.ans": "3\n", "a-3.in": "1\n"}


def test_a_missing_node_is_written_as_a_site_does(folder):
    files.write("a.in", report([1], None, null_is_empty=True))
    files.write("b.in", report([1], None))
    assert [(folder / name).read_text() for name in ("a.ans", "b.ans")] == ["[]\n", "null\n"]


def test_site_input_is_one_argument_a_line_with_earlier_calls_first(folder):
    files.write("a.txt", report([[1, None], "é\n", {2: (True, 0.5)}], earlier=[[[], "é", {3}]]))
    assert (folder / "a.txt").read_text() == '[]\n"é"\n[3]\n[1,null]\n"\\u00e9\\n"\n{"2":[true,0.5]}\n'


def test_trouble_after_the_run_is_said_and_raises_nothing(folder, capsys):
    exporting.save(["a.txt"], pb.Report())
    exporting.save(["gone/a.txt", "b.txt"], report([1]))
    nothing, error, wrote = capsys.readouterr().err.splitlines()
    assert (nothing, wrote) == ("There is no counterexample, so nothing was exported.", "Wrote b.txt.")
    assert "no folder gone" in error


def test_start_up_does_not_load_the_exporter():
    loaded = run(
        [sys.executable, "-c", "import sys, counterexample.cli.attack; print(*sys.modules)"], "."
    ).stdout.split()
    assert "counterexample.cli.attack" in loaded
    assert "counterexample.integrations.export" not in loaded
