"""`counterexample mcp`, through the SDK's own client."""

import json
import os
import sys
from contextlib import closing

import anyio
import pytest
from mcp import Client, StdioServerParameters

from counterexample.integrations.mcp.files import Roots
from counterexample.integrations.mcp.runner import Runner
from counterexample.integrations.mcp.server import create_server
from counterexample.integrations.mcp.tools import Tools
from counterexample.v1.orchestrator_pb2 import StartRunRequest
from counterexample.v1.report_pb2 import RUN_STATE_CANCELLED, RUN_STATE_RUNNING
from tests.support import crates
from tests.support.attacks import COINS, ROOT
from tests.support.projects import ARITHMETIC, write
from tests.support.reviews import commit, git

SAME = "def f(n: int):\n    return n\n"
SLEEPY = "import time\ndef f(n: int):\n    time.sleep(0.01)\n"


@pytest.fixture
def server(services, tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "work", {"same.py": SAME}))
    with closing(Runner(services.address, StartRunRequest(trust_code=True))) as runner:
        yield create_server(Tools(runner, Roots([".", str(ROOT / "examples")])))


@pytest.fixture
def call(server):
    async def once(tool, arguments):
        async with Client(server) as agent:
            result = await agent.call_tool(tool, arguments)
        if result.is_error:
            return result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    return lambda tool, **arguments: anyio.run(once, tool, arguments)


def test_over_stdio_an_agent_breaks_a_solution_with_its_own_brute_force_and_no_key():
    words = ["-m", "counterexample", "mcp", "--trust-my-code", "--root", str(COINS)]
    command, progress = StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ)), []

    async def note(done, total, message):
        progress.append((done, message))

    async def session():
        async with Client(command, mode="legacy") as agent:
            given = {
                "solution": "greedy.py",
                "problem": "problem.md",
                "reference_code": (COINS / "brute.py").read_text(),
            }
            return (await agent.list_tools()).tools, await agent.call_tool("attack", given, progress_callback=note)

    tools, result = anyio.run(session)
    assert [tool.name for tool in tools] == ["attack", "settle", "review", "interleave", "verify", "wait"]
    assert all(tool.output_schema for tool in tools)
    assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["attack", "settle", "review"]
    found = {"kind": "wrong_answer", "call": "solve([2, 3], 4)", "expected": "2", "actual": "-1"}
    assert result.structured_content["counterexample"] == found
    assert len(result.content[0].text) < 500
    assert len(progress) > 1
    assert [done for done, _ in progress] == list(range(len(progress)))


def test_an_agents_generator_reaches_a_bug_that_the_search_alone_does_not(call):
    task = {
        "solution": "s.py",
        "solution_code": "import zlib\ndef f(s):\n    return zlib.crc32(s.encode()) == 2218049374\n",
        "reference_code": "def f(s):\n    return False\n",
        "parameters": {"s": "str"},
    }
    assert call("attack", **task, max_seconds=0.2)["verdict"] == "survived"
    pattern = {"name": "pattern", "args": {"s": {"kind": "repeat", "of": "'qzj'", "length": 17}}}
    assert call("attack", **task, generators=[pattern])["counterexample"]["call"].count("qzj") == 5


def test_a_brute_force_that_misses_the_examples_proves_nothing(call):
    examples = [{"args": [n], "expected": n} for n in (1, 2)]
    result = call("attack", solution="same.py", reference_code="def f(n):\n    return -n\n", examples=examples)
    assert result["verdict"] == "oracle_unreliable"
    assert "counterexample" not in result


def test_a_result_stays_short_and_says_when_no_answer_was_checked(call):
    result = call("attack", solution="s.py", solution_code="def f(n: int):\n    raise ValueError('x' * 10**5)\n")
    assert (result["counterexample"]["kind"], result["answers_checked"]) == ("crash", False)
    assert len(json.dumps(result)) < 2000


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("attack", {"solution": "same.py", "brute_force": SAME}, "no argument 'brute_force'; it takes solution,"),
        ("attack", {"solution": "gone.py"}, "cannot read gone.py"),
        ("attack", {"solution": "same.py", "problem": "../canary.md"}, "../canary.md is outside"),
        ("attack", {"solution": "same.py", "problem": "link.md"}, "link.md is outside"),
        ("attack", {"solution": "pipe.py"}, "neither a file nor a folder"),
        ("attack", {"solution": "s.py", "solution_code": "#" * (2 << 20)}, "over the limit of 1 MiB"),
        ("attack", {"solution": "s.py", "solution_code": "def f(:"}, "s.py, line 1"),
        ("attack", {"solution": "same.py", "generators": [{"name": "g", "args": {"n": {"kind": "?"}}}]}, "generators"),
        ("attack", {"solution": "same.py", "max_seconds": 0}, "max_seconds"),
        ("interleave", {"code": "int main() {}"}, "`sources` takes the one name"),
        ("interleave", {}, "files in `sources`"),
        ("wait", {"run": "0123456789ab"}, "0123456789ab"),
        ("review", {}, "needs a git repository"),
        ("verify", {}, "has no counterexample.toml"),
        ("verify", {"folder": ".."}, "is outside"),
    ],
)
def test_bad_input_is_an_error_that_the_agent_can_mend(call, tmp_path, tool, arguments, cause):
    os.symlink(write(tmp_path, {"canary.md": "canary"}) / "canary.md", "link.md")
    os.mkfifo("pipe.py")
    assert cause in call(tool, **arguments)


def test_a_cancelled_call_stops_its_run(server, client):
    async def session():
        async with Client(server, mode="legacy") as agent:
            with anyio.CancelScope() as scope:

                async def give_up(done, total, message):
                    if done:
                        scope.cancel()

                slow = {"solution": "slow.py", "solution_code": SLEEPY}
                await agent.call_tool("attack", slow | {"max_seconds": 600}, progress_callback=give_up)
            run = next(run for run in client.runs() if run.solution_name == "slow.py")
            return await anyio.to_thread.run_sync(lambda: list(client.watch(run.run_id, seconds=120)))

    assert anyio.run(session)[-1].ended.state == RUN_STATE_CANCELLED


def test_review_finds_an_uncommitted_change_of_behaviour_until_it_is_accepted(call, tmp_path):
    git(".", "init")
    commit(".")
    write(tmp_path / "work", {"same.py": SAME.replace("return n", "return abs(n)")})
    [found] = call("review")["findings"]
    assert (found["kind"], found["call"], found["expected"], found["actual"]) == (
        "behaviour_changed",
        "f(-1)",
        "-1",
        "1",
    )
    assert call("review", accept=[found["accept"]])["verdict"] == "survived"
    [found] = call("review", oracles={"same.py:f": "def oracle(n):\n    return max(n, 0)\n"})["findings"]
    assert (found["call"], found["expected"], found["actual"]) == ("f(-1)", "0", "1")
    misnamed = call("review", oracles={"same.py:f": SAME.replace("def f", "def g")})
    assert misnamed["verdict"] == "inconclusive"
    assert "no function named `oracle`" in misnamed["explanation"]
    write(tmp_path / "work", {"same.py": SAME.replace("return n", "if n != n:\n        return 0\n    return n")})
    unrun = call("review", max_seconds=1)
    assert (unrun["verdict"], unrun["survived"]) == ("inconclusive", 0)
    assert "no input ran the changed line same.py:3" in unrun["inconclusive"][0]


SHOP = {
    "shop/__init__.py": "",
    "shop/kinds.py": "from dataclasses import dataclass\n@dataclass\nclass Item:\n    price: int\n",
    "shop/bill.py": "from .kinds import Item\ndef half(item: Item) -> int:\n    return int(item.price / 2)\n",
}


def test_a_function_that_lives_in_a_project_is_attacked_there(call, tmp_path):
    write(tmp_path / "work", SHOP)
    task = {"solution": "shop/bill.py", "reference_code": "def half(item):\n    return item.price // 2\n"}
    found = {"kind": "wrong_answer", "call": "half(Item(price=-1))", "expected": "-1", "actual": "0"}
    assert call("attack", **task)["counterexample"] == found
    is_legal = "def is_legal(item):\n    return 0 <= item.price < 1000\n"
    assert call("attack", **task, validator_code=is_legal, max_seconds=0.3)["verdict"] == "survived"
    assert "`problem` cannot be given" in call("attack", **task, problem_text="Halve it.")


def test_a_review_takes_a_property_by_the_name_that_an_attack_does(call, tmp_path):
    git(write(tmp_path / "work", SHOP), "init")
    check = {"checker_code": "def check(item, answer):\n    return 2 * answer <= item.price\n"}
    [found] = call("review", function="shop/bill.py:half", **check)["findings"]
    assert (found["expected"], found["actual"], "half(Item(price=-1))" in found["call"]) == ("True", "False", True)
    assert "say in `function`" in call("review", **check)


def test_a_call_that_outlasts_its_time_gives_a_run_to_wait_on(services, client, call, tmp_path):
    async def session(server):
        async with Client(server) as agent:
            assert all(tool.annotations.read_only_hint for tool in (await agent.list_tools()).tools)
            return await agent.call_tool("attack", {"solution": "s.py", "solution_code": SLEEPY, "max_seconds": 600})

    with closing(Runner(services.address, StartRunRequest(trust_code=True, no_model=True), answer_seconds=0)) as runner:
        begun = anyio.run(session, create_server(Tools(runner, Roots(["."])))).structured_content
    assert (begun["verdict"], client.get(begun["run"]).state) == ("running", RUN_STATE_RUNNING)
    client.cancel(begun["run"])
    ended = call("wait", run=begun["run"])
    assert (ended["verdict"], ended["run"], "inputs" in ended) == ("inconclusive", begun["run"], True)


def test_interleave_tells_the_story_of_a_deadlock(call):
    result = call("interleave", sources=[str(ROOT / "examples/threads/transfer.c")], races=False)
    found = result["counterexample"]
    assert (found["kind"], found["file"].rpartition("/")[2]) == ("deadlock", "transfer.c")
    assert found["replay"]
    assert "holds" in found["story"]


@pytest.mark.usefixtures("no_packages")
def test_verify_reports_the_rules_that_a_patch_leaves_failing(call, tmp_path):
    write(tmp_path / "work", ARITHMETIC)
    patch = "--- a/src/ops.py\n+++ b/src/ops.py\n@@ -2 +2 @@\n-    return n + 2\n+    return n * 2\n"
    result = call("verify", patch_text=patch)
    assert (result["verdict"], result["passed"], result["not_passed"]) == ("rejected", 2, 1)
    assert [(rule["id"], rule["sample"], rule["hint"]) for rule in result["failures"]] == [
        ("negates", "negates(1)", "Mind negates.")
    ]


def test_an_agent_settles_a_suspect_in_one_step(call):
    def suspect(solution):
        given = {"solution_code": solution, "reference_code": crates.REFERENCE, "problem_text": crates.PROBLEM}
        result = call("attack", solution="s.py", **given, require=["len(a) <= 4", "all(x <= 5 for x in a)"])
        assert (result["verdict"], result["suspect"]["sentences"]) == ("inconclusive", [crates.UNREAD])
        return result

    wrong = suspect(crates.WRONG)
    assert call("settle", run=wrong["run"], legal=True)["counterexample"]["call"] == wrong["suspect"]["call"]
    assert "give either `legal`" in call("settle", run=wrong["run"])
