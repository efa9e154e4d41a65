"""Attacks on a Judge0 server, and on one that misbehaves."""

import base64
import json
import shutil
import socket
from itertools import count
from pathlib import Path

import pytest
import tree_sitter
import tree_sitter_javascript

from counterexample.errors import InvalidInput, NotReady, Unavailable
from counterexample.v1 import sandbox_pb2 as pb
from counterexample_orchestrator.execution.backends.batched import conversation as batched
from counterexample_orchestrator.execution.backends.choice import chosen_backend
from counterexample_orchestrator.execution.backends.judge0 import server as judge0_server
from counterexample_orchestrator.execution.backends.judge0.backend import Judge0Backend
from counterexample_orchestrator.languages.protocol import harness
from tests.support.attacks import COINS
from tests.support.judge0 import Listener, encoded, reply
from tests.support.models import started_with
from tests.support.terminal import COIN_ATTACK, COIN_FINDING, Cli

ECHO = pb.Program(toolchain="python", arguments=["-c", "import os\nfor line in open(3, 'rb'): os.write(4, line)"])
SERVER_TIMEOUT = {"status": {"id": 5}, "stdout": None, "time": "15.0", "wall_time": "15.1"}


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(judge0_server, "_FIRST_PAUSE_SECONDS", 0)
    monkeypatch.setattr(batched, "_BACKOFF_SECONDS", 0)


@pytest.fixture
def cli(tmp_path, judge0):
    cli = Cli(shutil.copytree(COINS, tmp_path / "work"), tmp_path / "home")
    cli.settings |= {"COUNTEREXAMPLE_BACKEND": "judge0", "COUNTEREXAMPLE_JUDGE0_URL": judge0.url}
    return cli


@pytest.fixture(scope="module")
def _services(judge0, tmp_path_factory):
    settings = {"COUNTEREXAMPLE_BACKEND": "judge0", "COUNTEREXAMPLE_JUDGE0_URL": judge0.url}
    with started_with(settings | {"COUNTEREXAMPLE_HOME": str(tmp_path_factory.mktemp("home"))}) as services:
        yield services


@pytest.fixture
def served(cli, _services):
    cli.server = _services.address
    return cli


def _proxy(judge0, meddle):
    """`meddle(submission)` may return a code and a body to answer with in place of the server's."""

    def answer(handler, body):
        instead = meddle(json.loads(body)) if body else None
        if instead:
            return reply(
                handler, instead[0], instead[1] if isinstance(instead[1], bytes) else json.dumps(instead[1]).encode()
            )
        response = judge0.request(
            handler.command, handler.path, data=body, headers={"Content-Type": "application/json"}
        )
        return reply(handler, response.status_code, response.content)

    return Listener(answer)


def _echo(url, *lines):
    conversation, replies = Judge0Backend(url, {}).converse(ECHO), []
    for requests in ([b"load"], lines):
        conversation.send(pb.Exchange(requests=requests, cpu_seconds=2, idle_seconds=4))
    try:
        while len(replies) <= len(lines):
            response = conversation.receive()
            assert not response.HasField("ending")
            replies += response.replies
    finally:
        conversation.close()
    return replies[1:]


def test_an_attack_finds_the_same_counterexample(served):
    done = served(*COIN_ATTACK, "--max-seconds", "60")
    assert (done.returncode, COIN_FINDING in done.stdout, "a Judge0 server" in done.stdout) == (1, True, True)


@pytest.mark.parametrize(
    ("source", "verdict", "kind"),
    [
        ("while n == 2: pass\n    return n", "counterexample", "timeout"),
        ("seen.append(n)\n    return seen[0]", "order_dependent", "wrong_answer"),
    ],
)
def test_verdicts_that_depend_on_the_process(served, source, verdict, kind):
    (served.folder / "f.py").write_text(f"def f(n: int, seen=[]):\n    {source}")
    (served.folder / "g.py").write_text("def f(n: int): return n")
    result = served.json(
        "attack",
        "f.py",
        "--reference",
        "g.py",
        "--require",
        "1 <= n <= 5",
        "--time-limit",
        "0.1",
        "--max-seconds",
        "60",
    )
    assert (result["verdict"], result["counterexample"]["kind"]) == (verdict, kind)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"COUNTEREXAMPLE_JUDGE0_URL": ""}, "set COUNTEREXAMPLE_JUDGE0_URL"),
        ({"COUNTEREXAMPLE_BACKEND": "judge"}, "can be sandbox or judge0"),
        ({"COUNTEREXAMPLE_JUDGE0_HEADERS": '{"A": "b\\nC: d"}'}, "COUNTEREXAMPLE_JUDGE0_HEADERS"),
    ],
)
def test_what_cannot_work_is_refused(monkeypatch, settings, cause):
    usual = {"COUNTEREXAMPLE_BACKEND": "judge0", "COUNTEREXAMPLE_JUDGE0_URL": "http://127.0.0.1:1"}
    for name, value in (usual | settings).items():
        monkeypatch.setenv(name, value)
    with pytest.raises(InvalidInput, match=cause):
        chosen_backend("")


@pytest.mark.parametrize(("flag", "asked", "most"), [("--time-limit", "20", 14.5), ("--memory-limit", "1000", 436)])
def test_a_limit_above_the_servers_is_refused(served, flag, asked, most):
    done = served(*COIN_ATTACK, flag, asked)
    assert (done.returncode, f"{flag} to {most} or less" in done.stderr) == (2, True)


def test_a_server_that_is_down_is_inconclusive_with_no_fallback(cli):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        cli.settings["COUNTEREXAMPLE_JUDGE0_URL"] = f"http://me:hidden@127.0.0.1:{unheard.getsockname()[1]}"
        done = cli(*COIN_ATTACK)
    assert (done.returncode, "cannot be reached" in done.stdout, "hidden" in done.stdout) == (3, True, False)


def test_a_wrong_token_names_the_setting():
    with Listener(lambda handler, _: reply(handler, 401)) as server, pytest.raises(NotReady, match="JUDGE0_TOKEN"):
        Judge0Backend(server.url, {"X-Auth-Token": "wrong"}).describe()
    assert [headers["X-Auth-Token"] for _, _, headers, _ in server.requests] == ["wrong"]


@pytest.mark.parametrize(
    "trouble",
    [(503, {"error": "queue is full"}), (429, b""), (201, {"token": "t", "status": {"id": 13}, "stdout": None})],
)
def test_passing_trouble_is_retried(judge0, trouble):
    turns = count()
    with _proxy(judge0, lambda _: trouble if next(turns) < 2 else None) as proxy:
        assert _echo(proxy.url, b"a", b"b") == [b"a", b"b"]


@pytest.mark.parametrize(
    ("answer", "cause", "tries"),
    [
        ((500, b"down"), "500 down", 7),
        ((422, {"memory_limit": ["no"]}), "422", 1),
        ((302, b""), "302", 1),
        ((201, b"<html>"), "not JSON", 1),
        ((201, {"token": "../x"}), "token", 1),
        ((201, {"token": "t", "status": {"id": 3}, "stdout": 5}), "stdout", 1),
        ((201, {"token": "t", "status": {"id": 3}, "stdout": encoded("hello\n")}), "did not print", 3),
        ((201, {"token": "t", "status": {"id": 3}, "stdout": None}), "could not run", 3),
        ((201, {"token": "t", **SERVER_TIMEOUT}), "whole time limit", 3),
    ],
)
def test_lasting_trouble_is_never_blamed_on_the_program(judge0, answer, cause, tries):
    with _proxy(judge0, lambda _: answer) as proxy, pytest.raises(Unavailable, match=cause):
        _echo(proxy.url, b"a")
    assert sum(method == "POST" for method, *_ in proxy.requests) == tries


def test_a_batch_that_the_server_kills_is_split(judge0):
    def kill_large(submission):
        return (
            (201, {"token": "t", **SERVER_TIMEOUT}) if base64.b64decode(submission["stdin"]).count(b"\n") > 5 else None
        )

    lines = [b"%d" % number for number in range(16)]
    with _proxy(judge0, kill_large) as proxy:
        assert _echo(proxy.url, *lines) == lines


@pytest.mark.parametrize(
    "source",
    [
        harness("javascript", "javascript_harness.cjs"),
        (Path(batched.__file__).parent / "harnesses" / "judge0_supervisor.cjs").read_bytes(),
    ],
    ids=["harness", "supervisor"],
)
def test_no_syntax_is_newer_than_stock_judge0s_node(source):
    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_javascript.language()))
    nodes = [parser.parse(source).root_node]
    for node in nodes:
        nodes += node.children
    assert {node.type for node in nodes}.isdisjoint({"optional_chain", "??", "??=", "&&=", "||=", "ERROR"})
