import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterexample.errors import InvalidInput
from counterexample_orchestrator.execution.runner import Runner
from tests.integration.programs.samples import DIVIDERS
from tests.integration.programs.support import ask, file, harness, no_watch, run


@pytest.mark.parametrize("name", DIVIDERS)
def test_every_language_answers_afresh_and_names_its_crash(backend, name):
    source, error, line = DIVIDERS[name]
    code = harness(name, source)
    *answers, crash, _, same_crash, after = run(backend, code, ["5\n", "7\n", "9\n", "0\n", "0\n", "0\n", "5\n"])
    assert [*answers, after] == ["20 done", "14 done", "11 done", "20 done"]
    assert (crash.name, crash.line, crash.resource) == (error, line, None)
    assert same_crash == crash
    assert run(backend, code, ["0\n", "5\n"], patient=True) == [crash, "20 done"]


@pytest.fixture(scope="module")
def python(backend):
    """Runs the first line of its input."""
    source = "import atexit, os, stat, sys, threading\nexec(os.read(0, 1000).partition(b'\\n')[0])"
    with Runner(backend, harness("a.py", source), no_watch) as runner:
        yield runner


@pytest.mark.parametrize(
    "line",
    [
        "os.lseek(0, -3, 2); print(open(0).read())",
        "os.lseek(0, -3, 2); sys.stdout.buffer.write(sys.stdin.buffer.read())",
        "print(open('/dev/stdin').read()[-3:] if stat.S_ISREG(os.fstat(0).st_mode) else 'a pipe')",
        "print(42); exit()",
        "atexit.register(print, 42)",
        "out = open(1, 'w'); out.write('42')",
        "threading.stack_size(1 << 26); threading.Timer(0.01, print, [42]).start()",
        "print(42 if __name__ == '__main__' and sys.modules['__main__'].threading else 0)",
        "print('noise', file=sys.stderr); print(42); sys.stdout.close()",
    ],
)
def test_forked_python_behaves_like_a_real_one(python, line):
    assert ask(python, [f"{line}\n42\n"] * 2) == ["42", "42"]


@given(st.text(" \t\r\nab", max_size=20))
def test_white_space_is_normalised(python, text):
    lines = [" ".join(line.split()) for line in text.split("\n") if line.strip()]
    assert ask(python, [f"print({text!r})"]) == ["\n".join(lines)]


@pytest.mark.parametrize(
    ("line", "name", "resource"),
    [
        ("sys.exit(3)", "exited with code 3", None),
        ("os.abort()", "killed by SIGABRT", None),
        ("f = lambda: f(); f()", "RecursionError", "stack"),
        ("threading.Thread(target=lambda: [][0]).start()", "IndexError", None),
        ("while True: print('x' * 100_000)", "printed more than 32 MiB", "range"),
        (
            "exec('while True:\\n try: os.write(1, bytes(99999))\\n except OSError: pass')",
            "printed more than 32 MiB",
            "range",
        ),
        ("x = b'x' * (200 << 20); threading.Event().wait(5)", "used more than 64 MiB of memory", "memory"),
    ],
)
def test_a_fault_does_not_spoil_the_next_run(python, line, name, resource):
    fault, after = ask(python, [line, "print(1)"])
    assert (fault.name, fault.resource, after) == (name, resource, "1")


def test_the_childs_time_counts(python):
    fault, after = ask(python, ["while True: pass", "print(1)"], seconds=0.1)
    assert (fault.name, after) == ("still running after 0.1 s of CPU time", "1")


@pytest.mark.parametrize(
    ("name", "source", "complaint"),
    [
        ("a.py", "x = 1\nx +", "a.py, line 2 fails as it loads: SyntaxError"),
        ("a.py", "import no_such_package", "a.py imports no_such_package"),
        ("a.js", "let x;\nlet x;", "a.js, line 2 fails as it loads: SyntaxError"),
        ("a.rb", "x = 1\nx = )", "a.rb, line 2 fails as it loads"),
        ("a.php", "<?php\n$x = );", "a.php, line 2 fails as it loads"),
        ("a.pl", "1;\n$x = );", "a.pl, line 2 fails as it loads"),
        ("a.sh", "true\nfi", "a.sh, line 2 fails as it loads"),
        ("a.c", "int main() {\nreturn x; }", "a.c does not compile:\na.c:2"),
        ("a.pas", "begin\nx := 1 end.", r"a.pas does not compile:\na.pas\(2"),
    ],
)
def test_a_broken_source_is_refused_with_its_line(backend, name, source, complaint):
    with pytest.raises(InvalidInput, match=complaint):
        run(backend, harness(name, source), [""])


def test_a_host_that_keeps_state_is_dropped(backend):
    leaky = "Math.runs = (Math.runs || 0) + 1; console.log(Math.runs)"
    assert run(backend, harness("a.js", leaky), [""] * 4) == ["1"] * 4


def test_an_es_module_runs_with_a_deep_stack(backend):
    source = """
        import { readFileSync } from "fs";
        const depth = (n) => (n ? 1 + depth(n - 1) : 0);
        console.log(depth(await Number(readFileSync(0, "utf8"))));
    """
    assert run(backend, harness("a.js", source), ["100000"]) == ["100000"]


def test_cpp_is_checked_and_also_built_as_on_a_judge(backend):
    source = """
        #include <cstdio>
        #include "lib/depth.h"
        void thrower() { char guarded[40] = {}; throw guarded[0]; }
        int reuse() { char large[400] = {}; int sum = 0; for (char letter : large) sum += letter; return sum; }
        int main() {
            int n, local[3] = {}, *cursor = local;
            std::scanf("%d", &n);
            if (n == 3) return cursor[n];
            try { thrower(); } catch (char) {}
            if (n == 4) return *(volatile int *)0;
            static volatile char hoard[66 << 20];
            for (int at = 0; n == 5 && at < 66 << 20; at += 999) hoard[at] = 1;
            std::printf("%d", depth(n) + reuse() + EXTRA);
        }
    """
    header = file("lib/depth.h", "int depth(int n) { volatile int kept = 1; return n ? depth(n - 1) + kept : 0; }")
    code = harness("a.cpp", source, flags=("-DEXTRA=1",), headers=(header,))
    deep, overflow, endless = run(backend, code, ["300000", "3", "-1"])
    assert (deep, overflow.name, overflow.line, endless.resource) == ("300001", "stack-buffer-overflow", 8, "stack")
    deep, null, greedy, endless = run(backend, code.plain, ["1000000", "4", "5", "-1"], patient=True)
    assert (greedy.name, greedy.resource) == ("used more than 64 MiB of memory", "memory")
    assert (deep, null.name, null.resource, endless.resource) == ("1000001", "killed by SIGSEGV", None, "stack")
