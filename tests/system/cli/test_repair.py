"""Repairs from the command line: applying, the flight recorder, resuming and calibrating."""

import json
import shutil
import threading
from contextlib import ExitStack

import psutil
import pytest

from counterexample.serving.database import open_database
from counterexample_orchestrator.runs.calibration import CalibrationData
from counterexample_orchestrator.runs.schema import FORMAT
from tests.support.attacks import ROOT
from tests.support.models import DROP, SUPER, ULTRA
from tests.support.projects import ARITHMETIC, edit, git_apply, write
from tests.support.terminal import Cli

pytestmark = pytest.mark.usefixtures("no_packages")

DOUBLE, NEGATE = edit("src/ops.py", "2-2", "    return 2 * n"), edit("src/ops.py", "4-4", "    return -n")


@pytest.fixture
def cli(tmp_path, model):
    command = Cli(write(tmp_path / "work", ARITHMETIC), tmp_path / "home")
    command.settings |= model.settings
    return command


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield opened


def test_the_mesh_fails_only_for_its_seam_and_is_repaired_by_replay(cli):
    mesh = shutil.copytree(ROOT / "examples" / "mesh", cli.folder / "mesh")
    (mesh / "src/mesh.py").chmod(0o754)
    done = cli("repair", "mesh", "--replay", "mesh/replies.json", "--apply", "--max-runs", "100")
    assert (done.returncode, "14 of 15 rules pass, all but watertight" in done.stderr) == (0, True)
    assert ["REPLAY" in done.stdout, "has changed" in done.stdout, "To apply" in done.stdout] == [True, False, False]
    assert (mesh / "src/mesh.py").read_text() != (ROOT / "examples/mesh/src/mesh.py").read_text()
    assert ((mesh / "src/mesh.py").stat().st_mode & 0o777, cli.json("calibrate")["measured"]) == (0o754, [])


def test_files_that_changed_meanwhile_are_left_alone(cli, model, model_services):
    def reply(_):
        write(cli.folder, {"rules.py": "# edited"})
        return DOUBLE + NEGATE

    model.script(repair=reply)
    done = cli("repair", ".", "--apply", "--server", model_services.address)
    assert (done.returncode, "rules.py has changed meanwhile" in done.stderr) == (2, True)
    assert "n + 2" in (cli.folder / "src/ops.py").read_text()


def test_after_kill_9_a_run_resumes_without_repeating_a_call_and_tells_its_story(cli, model, stack):
    in_flight, killed = threading.Event(), threading.Event()
    model.script(repair=[DOUBLE, lambda _: in_flight.set() or (killed.wait(60) and DROP), NEGATE])
    with cli.start("repair", ".") as process:
        assert in_flight.wait(60)
        children = psutil.Process(process.pid).children()
        next(child for child in children if "counterexample_orchestrator" in child.cmdline()).kill()
        process.kill()
    killed.set()
    stack.enter_context(cli.serving())
    [first] = (run["run"] for run in cli.json("runs")["runs"])
    result = cli.json("resume", first)
    assert (result["verdict"], len(model.requests), len({sent.text for sent in model.requests})) == ("verified", 3, 3)
    assert [(call["outcome"], call["made_in_run"]) for call in result["model_calls"]] == [
        ("answered", first),
        ("unknown", first),
        ("answered", None),
    ]
    assert result["stats"]["nano_usd"] == 2 * 2_500_000 + result["stats"]["unknown_nano_usd"] > 2 * 2_500_000
    assert f"run {result['run']} has nothing left to resume" in cli("resume", first).stderr

    events = [json.loads(line) for line in cli("show", first, "--jsonl").stdout.splitlines()]
    turn = ["evaluated", "counterexample_repair_dispatch", "model_asked"]
    kinds = [event["event"] for event in events if event["event"] != "progress"]
    assert kinds == ["started", *turn, "model_called", "evaluated", "attempted", *turn[1:], "ended"]
    call = next(event for event in events if event["event"] == "model_called")
    assert (call["reply"], call["prompt"]["request"] in model.requests[0].text) == (DOUBLE, True)
    story = cli("show", result["run"]).stdout.partition("Story")[2]
    assert all(
        line in story for line in ("attempt 1 begins: doubles fails on doubles(0)", "live repairs", "+    return -n")
    )
    git_apply(cli.folder, cli("show", result["run"], "--patch").stdout)
    assert "return -n" in (cli.folder / "src/ops.py").read_text()


def test_calibration_moves_the_first_attempts_to_the_fast_model(cli, model, monkeypatch, stack):
    rule = 'property = "rules.py:doubles"\nrequire = ["n == 1"]'
    write(
        cli.folder,
        {"counterexample.toml": f'editable = ["src"]\n[[rule]]\nid = "a"\n{rule}'},
    )
    model.script(repair=DOUBLE)
    monkeypatch.setenv("COUNTEREXAMPLE_HOME", cli.settings["COUNTEREXAMPLE_HOME"])
    earlier = CalibrationData(open_database(FORMAT))
    for number in range(18):
        earlier.add(f"fast{number}", "project", "fast", SUPER, True, 750_000)
        earlier.add(f"strong{number}", "project", "strong", ULTRA, True, 2_500_000)
    stack.enter_context(cli.serving())
    data = cli.json("calibrate", ".", "--rounds", "2")
    assert [(row["model"], row["verified"]) for row in data["measured"]] == [(SUPER, 20), (ULTRA, 20)]
    assert {route["kind"]: route["tier"] for route in data["routes"]} == {"solution": "strong", "project": "fast"}
    model.script(repair=lambda request: DOUBLE if request.body["model"] == ULTRA else "No idea.")
    calls = cli.json("repair", ".")["model_calls"]
    assert ([call["model"] for call in calls], "should cost" in calls[0]["reason"]) == ([SUPER, SUPER, ULTRA], True)
