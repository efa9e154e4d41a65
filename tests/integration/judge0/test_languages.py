"""The languages that .ci/run installs, versions, and an operator's own. tests/languages has every id."""

import re
import subprocess
import tempfile
from pathlib import Path

import pytest

from counterexample_sandbox.languages import catalogue
from tests.support.judge0 import Embedded, Judge0

# Each reads a number and prints its double.
DOUBLERS = {
    ("Python (3.", 71): "print(2 * int(input()))",
    ("JavaScript (Node.js ", 63): "console.log(2 * require('fs').readFileSync(0, 'utf8'))",
    (
        "TypeScript (",
        74,
    ): "declare var require: any; console.log(2 * Number(require('fs').readFileSync(0, 'utf8')))",
    ("C (GCC ", 48, 49, 50): '#include <stdio.h>\nint main(void) { int n; scanf("%d", &n); printf("%d", 2 * n); }',
    (
        "C++ (GCC ",
        52,
        53,
        54,
    ): "#include <bits/stdc++.h>\nint main() { int n; std::cin >> n; std::cout << 2 * n; }",
    ("Java (OpenJDK ", 62): """
        public class Main {
            public static void main(String[] arguments) {
                for (int i = 0; i < 1000; i++) garbage = new int[250000];
                System.out.println(2 * new java.util.Scanner(System.in).nextInt());
            }
            static int[] garbage;
        }""",
    (
        "Go (1.",
        60,
    ): 'package main\nimport "fmt"\nfunc main() { var n int; fmt.Scan(&n); fmt.Println(2 * n) }',
    ("Rust (1.", 73): """
        fn main() {
            let mut line = String::new();
            std::io::stdin().read_line(&mut line).unwrap();
            std::thread::spawn(move || println!("{}", 2 * line.trim().parse::<i32>().unwrap())).join().unwrap();
        }""",
    ("C# (Mono ", 51): """
        using System; using System.Linq;
        class P { static void Main() {
            Console.WriteLine(new[] { int.Parse(Console.ReadLine()) }.Sum(n => 2 * n)); } }""",
    ("PHP (", 68): "<?php $line = trim(fgets(STDIN)); echo ctype_digit($line) ? 2 * $line : 0;",
    ("Pascal (FPC ", 67): "var n: longint; begin readln(n); writeln(2 * n) end.",
    ("SQL (SQLite ", 82): "create table t(n); insert into t values (21); select 2 * n from t;",
    ("Bash (", 46): "read n; echo $((2 * n)) | sort",
    ("Ruby (", 72): "puts 2 * gets.to_i",
}


def _under_classic_ids(*keys, **settings):
    """Other ids would each have a second installation proved, where there is one."""
    entries = [
        f"[languages.{key}]\nids = {[number for number in catalogue.load()[key].ids if number < 90]}" for key in keys
    ]
    return Embedded(languages=keys, more_languages="\n".join(entries), **settings)


@pytest.fixture(scope="module")
def everything():
    compiled = "typescript", "c", "cpp", "java", "go", "rust", "csharp", "pascal"
    with _under_classic_ids(*compiled, "python", "javascript", "php", "sql", "bash", "ruby") as server:
        yield server


@pytest.fixture(scope="module")
def same_uid():
    with _under_classic_ids("python", "javascript", "c", "java", "bash", COUNTEREXAMPLE_JAIL_WITHOUT="uid") as server:
        yield server


@pytest.mark.parametrize(("language", "source"), DOUBLERS.items(), ids=[name.split()[0] for name, *_ in DOUBLERS])
def test_a_language_runs_under_every_id_with_stock_limits(everything, language, source):
    name, *ids = language
    offered = {language["id"]: language["name"] for language in everything.get("/languages").json()}
    _need(everything, ids[0])
    for number in ids:
        assert re.fullmatch(rf"{re.escape(name)}[\d.]+\)", offered[number])
        result = everything.run(source, number, stdin="21\n", expected_output="42")
        assert (result["status_id"], result["stderr"]) == (3, None), result["compile_output"]


def test_an_id_gets_the_first_installation_that_is_new_enough_or_is_not_offered():
    entry = """
        [languages.echo]
        name = "Echo ({version})"
        versions = { 501 = "2", 502 = "2.10", 503 = "3.0.0", 504 = "3.0.1" }
        source_file = "main"
        compile = "say-version %s"
        run = "say-version > /dev/null; cat main"
        print_version = "say-version"
        proof = "42"
        since.3 = { run = "cat main added", files = { added = "\\n" } }
    """
    # Under /tmp, which a run's own /tmp must not hide.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        for path, version in (
            ("a/bin/say-version", "2.9"),
            ("b/bin/say-version", "2.10"),
            ("b/bin/say-version-3", "3"),
        ):
            tool = Path(folder, path)
            tool.parent.mkdir(parents=True, exist_ok=True)
            tool.write_text(f"#!/bin/sh\necho {version}")
        subprocess.run(["chmod", "-R", "755", folder], check=True)
        with Judge0(languages=["none"], more_languages=entry, COUNTEREXAMPLE_TOOLCHAINS=folder) as server:
            results = [server.run("x", number) for number in (501, 502, 503)]
            assert [(result["language"]["name"], result["compile_output"], result["stdout"]) for result in results] == [
                ("Echo (2.9)", "2.9\n", "x"),
                ("Echo (2.10)", "2.10\n", "x"),
                ("Echo (3)", "3\n", "x\n"),
            ]
            assert server.post("/submissions", {"language_id": 504, "source_code": "x"}).status_code == 422
            assert "echo as 504 (3.0.1), since the newest version that works here is 3" in server.log


def test_only_an_id_with_a_fallback_is_compiled_again_and_a_failure_keeps_the_first_message():
    entry = """
        [languages.picky]
        name = "Picky"
        ids = [501, 502]
        source_file = "main"
        compile = "grep -c %s 42 main"
        run = "cat main"
        proof = "42"
        fallback = { ids = [501], options = "-H -e old -e" }
    """
    with Embedded(languages=["none"], more_languages=entry) as server:
        results = [server.run(source, number) for source, number in (("old", 501), ("old", 502), ("bad", 501))]
    assert [(result["status_id"], result["compile_output"]) for result in results] == [
        (3, "main:1\n"),
        (6, "0\n"),
        (6, "0\n"),
    ]


def test_every_built_in_id_names_a_version():
    unnamed = [
        number for language in catalogue.load().values() for number in language.ids if number not in language.versions
    ]
    assert unnamed == [43, 44, 89]


def test_a_name_holds_the_true_version(judge0):
    version = judge0.output("import platform; print(platform.python_version())")
    assert judge0.get("/languages/71").json()["name"] == f"Python ({version})"
    gcc = subprocess.run(["gcc", "-dumpfullversion"], capture_output=True, text=True, check=True).stdout.strip()
    assert judge0.get("/languages/48").json()["name"] == f"C (GCC {gcc})"


def test_an_operator_adds_a_language_and_one_that_does_not_work_is_not_offered():
    entries = """
        [languages.awk]
        name = "AWK"
        ids = [500, 46]
        source_file = "main.awk"
        run = "awk -f main.awk"
        proof = "BEGIN { print 42 }"

        [languages.absent]
        name = "Absent"
        ids = [501]
        source_file = "main"
        run = "no-such-tool main"
        proof = ""

        [languages.text]
        proof = "41"
    """
    with Judge0(languages=["text", "bash"], more_languages=entries) as server:
        assert server.get("/languages").json() == [{"id": 46, "name": "AWK"}, {"id": 500, "name": "AWK"}]
        assert server.output("{ print $2 }", 500, stdin="a b") == "b"
        assert "absent, since no-such-tool is not installed" in server.log
        assert "its proof printed b'41'" in server.log


JAVA = "import java.util.*; public class Main {{ public static void main(String[] a) {{ {} }} }}"
ORDINARY = {
    "make": (46, "printf 'a:\\n\\t@true\\n' > Makefile; make && mkfifo pipe", {}),
    "python's library": (71, "import mimetypes, shutil; shutil._copyxattr('script.py', '.'); mimetypes.init()", {}),
    "a long integer": (71, "str(10**5000)", {}),
    "C++14": (54, "#include <string>\nusing namespace std;\nint size; int main() { return size; }", {}),
    "C++17": (54, "#include <numeric>\nint main() { return std::gcd(0, 0); }", {}),
    "-lm": (50, "double cbrt(double); int main(int n) { return cbrt(n) != 1; }", {"compiler_options": "-lm"}),
    "a sanitizer": (50, "int main(void) {}", {"compiler_options": "-fsanitize=address"}),
    "node's own memory": (63, "process.memoryUsage()", {}),
    "node's libraries": (63, "for (const end = Date.now() + 200; Date.now() < end; );", {"memory_limit": 32768}),
    "node's garbage": (63, "const k = []; for (let i = 0; i < 200; i++) k[i % 4] = new Array(500000).fill(i)", {}),
    "a Map in TypeScript": (74, "new Map<number, bigint>().set(1, 2n)", {}),
    "java's garbage": (
        62,
        JAVA.format(
            "var m = new TreeMap<Integer, Integer>();"
            "for (int i = 0; i < 2000000; i++) { m.put(i, i); m.remove(i - 300000); }"
        ),
        {},
    ),
    "a large array in java": (62, JAVA.format("Arrays.fill(new int[46000000], 1);"), {"memory_limit": 256000}),
}


def _need(server, number):
    if not server.get(f"/languages/{number}").ok:
        pytest.skip(f"language {number} is not offered")


@pytest.mark.parametrize(("number", "source", "fields"), ORDINARY.values(), ids=ORDINARY)
def test_an_ordinary_program_works(everything, number, source, fields):
    _need(everything, number)
    assert everything.output(source, number, **fields) == ""


@pytest.mark.parametrize("name", ["make", "python's library", "a sanitizer", "node's own memory", "node's libraries"])
def test_what_needs_files_or_proc_works_under_the_servers_own_uid(same_uid, name):
    number, source, fields = ORDINARY[name]
    assert same_uid.output(source, number, **fields) == ""


@pytest.mark.parametrize(
    ("number", "source"),
    [
        (62, JAVA.format("var kept = new int[300][250000];")),
        (63, "const kept = []; for (let i = 0; i < 300; i++) kept.push(new Array(130000).fill(i))"),
    ],
    ids=["java", "node"],
)
def test_a_full_heap_is_a_memory_kill(everything, same_uid, number, source):
    for server in (everything, same_uid):
        _need(server, number)
        result = server.run(source, number)
        assert (result["exit_code"], result["end_reason"]) == (137, "memory_limit")
