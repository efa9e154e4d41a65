"""Importing a problem, through the command line and the real services."""

import json
import re
import signal

import pytest
import requests

from counterexample.integrations.problems.reading import read_problem
from counterexample.v1.orchestrator_pb2 import Attack, Budget, StartRunRequest
from counterexample.v1.report_pb2 import VERDICT_INCONCLUSIVE
from counterexample.v1.sandbox_pb2 import File
from tests.support.packages import FIRST, FROM_ZERO, KATTIS, POLYGON, RECORD, RIGHT, STATEMENT, encoded, lay_out
from tests.support.sites import sites
from tests.support.terminal import InProcessCli

BUDGET = ("--max-runs", "40", "--max-seconds", "60")
SAMPLES = {"test/sample-1.in": "3\n5 1 2\n", "test/sample-1.out": "5\n"}
ORACLE = "def solve(stdin):\n    return str(max(map(int, stdin.split()[1:])))\n"
VALIDATOR = "def is_legal(stdin):\n    return '-1' not in stdin.split()\n\n\nNEAR_MISSES = {}\n"
GUESS = {
    "problem.yaml": "type: interactive",
    "data/secret/1.in": "1\n",
    "data/secret/2.in": "2\n",
    "output_validator/talk.py": "import sys\nprint(open(sys.argv[1]).read().strip(), flush=True)\n"
    "sys.exit(42 if input() == open(sys.argv[1]).read().strip() else 43)\n",
    # Nothing can answer 0, and the validator does not know that.
    "input_validators/loose.py": "import sys\nint(input())\nsys.exit(42)\n",
    "submissions/accepted/echo.py": "print(int(input()) or 1)\n",
    "submissions/wrong_answer/one.py": "input()\nprint(1)\n",
}


def results(document):
    return {row["name"].rpartition("/")[2]: row["result"] for row in document["solutions"]}


def test_a_package_says_which_wrong_solutions_its_tests_let_through(served):
    lay_out(served.folder / "largest", KATTIS)

    done = served("package", "largest", "--json", *BUDGET, "--only", "[do].py", "--only", "first.py")

    document = json.loads(done.stdout)
    assert results(document) == {
        "old.py": "not_run",
        "signed.py": "passed",
        "first.py": "caught",
        "from_zero.py": "let_through",
    }
    caught, let_through = (row["report"] for row in document["solutions"][-2:])
    assert caught["tests"] == {"total": 3, "passed": 2, "failed": "data/secret/10.in", "kind": "wrong_answer"}
    assert let_through["counterexample"]["stdin"] == "1\n-1\n"
    assert done.returncode == 1


def test_a_generated_test_that_the_search_cannot_reach_is_still_a_counterexample(served):
    lay_out(served.folder / "largest", POLYGON)
    wrong_for_three = "n, a = int(input()), list(map(int, input().split()))\nprint(max(a) + (n == 3 and a[0] != 5))\n"
    lay_out(served.folder, {"long.py": wrong_for_three})

    report = served.json(
        "attack",
        "long.py",
        "--problem",
        "largest",
        "--require",
        "n <= 2",
        "--max-seconds",
        "0.001",
        "--export",
        "found.in",
    )

    assert (report["verdict"], report["tests"]["failed"], report["stats"]["found_by"]) == (
        "counterexample",
        "tests/03",
        "tests",
    )
    assert report["counterexample"]["stdin"].startswith("3\n")
    assert (served.folder / "found.in").read_text() == report["counterexample"]["stdin"]


def test_an_interactor_is_called_as_kattis_calls_it_and_only_on_solvable_inputs(served):
    lay_out(served.folder / "echo", GUESS)

    done = served("package", "echo", "--only", "one.py")

    assert "wrong answer on data/secret/2.in; the attack finds: wrong answer on '2\\n'" in done.stdout
    assert done.returncode == 0


def test_samples_beside_a_solution_are_found_and_gain_the_counterexample(served):
    folder = lay_out(served.folder / "a", SAMPLES | {"a.py": FROM_ZERO, "brute.py": RIGHT, "problem.md": STATEMENT})

    done = served("attack", "a/a.py", "--save-sample", "--afresh")

    assert "Found beside a/a.py: a folder with a statement, 1 sample and the reference a/brute.py." in done.stderr
    assert "counterexample attack a/a.py --afresh" in done.stdout
    assert [(folder / f"test/sample-2.{ending}").read_text() for ending in ("in", "out")] == ["1\n-1\n", "-1\n"]


def test_a_page_from_a_site_is_joined_with_what_lies_beside_the_solution(served, monkeypatch):
    folder = lay_out(served.folder / "a", SAMPLES | {"a.py": FIRST, "brute.py": RIGHT})
    with sites() as mirror:
        monkeypatch.setenv("COUNTEREXAMPLE_SITE_MIRROR", mirror)
        done = served("attack", "a/a.py", "--problem", RECORD["url"], "--save-sample", "--afresh")

    assert f"counterexample attack a/a.py --problem {RECORD['url']} --afresh" in done.stdout
    assert (folder / "test/sample-2.in").read_text().startswith("2\n")


def test_no_import_leaves_the_samples_alone(served):
    lay_out(served.folder / "a", SAMPLES | {"a.py": FROM_ZERO})

    assert "no sample input was found" in served("attack", "a/a.py", "--no-import").stderr


def test_a_test_that_could_not_be_made_leaves_no_pass(client):
    attack = Attack(solution=File(name="a.py", content=RIGHT.encode()), skip_mutation=True)
    read_problem(encoded(POLYGON | {"files/gen.py": "raise SystemExit(1)"})).fill(attack)

    report = client.run(StartRunRequest(attack=attack, budget=Budget(max_runs=20, max_seconds=60), trust_code=True))

    assert report.verdict == VERDICT_INCONCLUSIVE
    assert report.explanation.startswith("on tests/02, the generator files/gen.py failed")


def test_a_gateways_budget_bounds_the_tests_too(client):
    attack = Attack(solution=File(name="a.py", content=RIGHT.encode()))
    read_problem(encoded(KATTIS)).fill(attack)
    budget = Budget(max_seconds=1e-6, max_call_seconds=10)

    report = client.run(StartRunRequest(attack=attack, budget=budget, trust_code=True))

    assert report.tests.passed < report.tests.total
    assert any("the tests' time was up" in note for note in report.notes)


def test_samples_beside_a_function_do_not_make_it_a_program(served):
    lay_out(served.folder, {"greedy.in": "[1]\n1\n", "greedy.ans": "1\n"})

    assert served.json("attack", "greedy.py", "--reference", "brute.py")["spec"]["function"] == "solve"


def test_a_generator_takes_arguments_before_its_seed(served):
    lay_out(served.folder, {"a.py": FIRST, "right.py": RIGHT, "gen.py": POLYGON["files/gen.py"]})

    report = served.json("attack", "a.py", "--reference", "right.py", "--generator", "gen.py", "--generator-args", "7")

    assert report["counterexample"]["stdin"].startswith("7\n")


@pytest.mark.parametrize("writer", ["chat", "model"])
def test_a_written_folder_holds_a_models_programs_and_is_read_back(served, writer, request, monkeypatch, capsys):
    lay_out(
        served.folder,
        {"a.py": FROM_ZERO, "page/problem.md": STATEMENT} | {f"page/{path}": text for path, text in SAMPLES.items()},
    )
    blocks = [f"```python\n{source}```\n" for source in (ORACLE, VALIDATOR)]
    if writer == "chat":
        (served.folder / "reply.md").write_text("Here they are.\n".join(blocks))
        done = served("problem", "page", "--write", "kept", "--reply", "reply.md")
    else:
        request.getfixturevalue("model").script(oracle=blocks[0], validator=blocks[1])
        address = request.getfixturevalue("model_services").address
        done = InProcessCli(served.folder, address, monkeypatch, capsys)("problem", "page", "--write", "kept")

    assert "Wrote problem.md, reference.py, spec.toml, test/, understood.txt, validator.py in kept." in done.stderr
    assert (served.folder / "kept/understood.txt").read_text() == done.stdout
    assert served.json("attack", "a.py", "--problem", "kept", "--afresh")["counterexample"]["stdin"] == "1\n-2\n"


def test_a_problem_from_companion_is_watched_and_its_counterexample_is_tried_first(cli, services):
    folder = lay_out(cli.folder, {"a.py": FROM_ZERO, "right.py": RIGHT, "valid.py": POLYGON["files/val.py"]})
    programs = ("--reference", "right.py", "--validator", "valid.py")
    with sites() as mirror:
        cli.server, cli.settings["COUNTEREXAMPLE_SITE_MIRROR"] = services.address, mirror
        with cli.start(
            "attack", "a.py", *programs, "--problem", "companion:0", "--watch", "--afresh", "--json"
        ) as watcher:
            try:
                port = re.search(r"127\.0\.0\.1:(\d+)", watcher.stderr.readline())[1]
                requests.post(f"http://127.0.0.1:{port}/", json=RECORD, timeout=60)
                first = json.loads(watcher.stdout.readline())
                (folder / "a.py").write_text(f"{FROM_ZERO}# still wrong\n")
                second = json.loads(watcher.stdout.readline())
            finally:
                watcher.send_signal(signal.SIGINT)

    assert "1 <= n <= 20" in [rule["expression"] for rule in first["spec"]["constraints"]]
    assert (second["stats"]["found_by"], second["counterexample"]) == ("earlier", first["counterexample"])
    assert json.loads((folder / "a.problem.json").read_text())["name"] == "A. Largest"
    assert watcher.returncode == 130
