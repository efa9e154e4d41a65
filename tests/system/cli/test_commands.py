import re
import shlex
import socket

import pytest

from tests.support import crates
from tests.support.sandboxes import LIMITS_ONLY
from tests.support.terminal import COIN_ATTACK, COIN_FINDING

TRUSTED = (*COIN_ATTACK, "--trust-my-code")


def test_a_counterexample_reads_at_a_glance_and_its_command_repeats_it(cli):
    done = cli(*TRUSTED, "--require", "amount != 3", "--seed", "7")
    lines = done.stdout.splitlines()
    assert (done.returncode, lines[0], lines[2].strip()) == (1, "Counterexample: wrong answer", COIN_FINDING)
    [repeat] = [shlex.split(line)[2:] for line in lines if line.startswith("Repeat")]
    assert {"amount != 3", "7"} <= set(repeat)
    assert cli(*repeat).stdout.splitlines()[:3] == lines[:3]


def test_json_is_one_object_with_the_fixed_fields(served):
    result = served.json(*TRUSTED)
    assert (result["verdict"], result["answers_checked"], result["notes"]) == ("counterexample", True, [])
    assert result["counterexample"] == {
        "kind": "wrong_answer",
        "call": "solve([2, 3], 4)",
        "args": [[2, 3], 4],
        "expected": "2",
        "actual": "-1",
    }
    assert result["stats"].keys() >= {"inputs", "seconds", "usd"}


def test_survival_is_evidence_not_proof(served):
    done = served("attack", "table.js", *TRUSTED[2:], "--max-runs", "900")
    assert done.returncode == 0
    assert "evidence, not proof" in done.stdout
    assert all(family in done.stdout for family in ("examples", "boundaries", "exhaustive", "mutants", "random"))


def test_with_no_reference_it_leads_with_what_was_not_checked(served):
    done = served("attack", "greedy.py", "--problem", "problem.md", "--max-runs", "200", "--trust-my-code")
    assert done.returncode == 0
    assert "not checked" in done.stdout.splitlines()[0]
    assert "--reference" in done.stdout


def test_a_crash_shows_its_line_and_no_control_characters(served):
    (served.folder / "crash.py").write_text(
        "def f(n: int):\n    return {}['\x1b[2J[red]'] if n == 3 else int('\\x1b' * (n == 2) + '1')"
    )
    done = served("attack", "crash.py", "--trust-my-code")
    assert done.returncode == 1
    assert "line 2" in done.stdout
    assert "[2J[red]" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr


def test_an_unreliable_reference_exits_3(served):
    (served.folder / "brute.py").write_text("def solve(coins, amount): return 99")
    assert served(*TRUSTED).returncode == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("attack", "missing.py"), "cannot read missing.py"),
        (("attack", "."), "cannot read ."),
        (("attack", "problem.md"), "told by its ending"),
        (("attack",), "SOLUTION"),
        ((*TRUSTED, "--require", "amount < 0"), "contradict"),
        ((*TRUSTED, "--function", "other"), "other"),
        ((*TRUSTED, "--seed", "-1"), "--seed"),
        ((*TRUSTED, "--max-seconds", "nan"), "seconds"),
        (("show", "xyz"), "no run"),
        (("attak",), "attak"),
    ],
)
def test_bad_input_is_one_message_and_exit_2(served, arguments, cause):
    done = served(*arguments)
    [message] = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in message


def test_the_list_of_commands_cuts_no_description_short(cli):
    listed = cli("--help").stdout.partition("Commands:")[2]
    assert ("review" in listed, "..." in listed) == (True, False)


def test_files_beside_the_solution_are_never_imported(cli):
    for name in ("random", "json", "grpc"):
        (cli.folder / f"{name}.py").write_text("raise SystemExit('imported')")
    assert COIN_FINDING in cli(*TRUSTED).stdout


def test_runs_and_show_read_what_an_earlier_process_kept(cli):
    with cli.serving():
        assert "No runs yet" in cli("runs").stdout
        result = cli.json(*TRUSTED)
    [listed] = cli.json("runs")["runs"]
    assert (listed["run"], listed["verdict"], listed["solution"]) == (result["run"], "counterexample", "greedy.py")
    assert cli.json("show", result["run"][:5]) == result


def test_doctor_reports_toolchains_and_layers(cli):
    cli.settings["COUNTEREXAMPLE_JAIL_WITHOUT"] = LIMITS_ONLY
    done = cli("doctor")
    assert done.returncode == 0
    rows = {tuple(line.split()[:2]) for line in done.stdout.splitlines()}
    assert {("ok", "python"), ("ok", "node"), ("off", "seccomp"), ("on", "limits"), ("Isolation:", "limits")} <= rows


def test_a_server_takes_the_attack(cli):
    with cli.start("serve", "--grpc-port", "0") as server:
        try:
            address = server.stdout.readline().split()[-1]
            cli.settings["COUNTEREXAMPLE_HOME"] += "-of-the-client"
            run = cli.json(*TRUSTED, "--server", address)["run"]
            assert COIN_FINDING in cli("show", run, "--server", address).stdout
            assert cli.json("runs") == {"runs": []}
        finally:
            server.terminate()
    assert server.returncode == 0


def test_a_server_that_is_down_is_inconclusive(cli):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        done = cli(*TRUSTED, "--server", f"127.0.0.1:{unheard.getsockname()[1]}", "--json")
    assert done.returncode == 3
    assert '"inconclusive"' in done.stdout


def test_a_suspect_exits_3_until_it_is_settled(served):
    for name, text in {"s.py": crates.WRONG, "r.py": crates.REFERENCE, "p.md": crates.PROBLEM}.items():
        (served.folder / name).write_text(text)
    first = served("attack", "s.py", "--reference", "r.py", "--problem", "p.md", "--max-runs", "2000")
    assert (first.returncode, first.stdout.split(":")[0].strip()) == (3, "Suspect")
    settled = served(*re.search(r"resume \w+ --legal", first.stdout)[0].split())
    assert (settled.returncode, settled.stdout.split(":")[0].strip()) == (1, "Counterexample")
