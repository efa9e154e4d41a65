"""The App from end to end: a signed delivery, a real fetch, real jails, and what GitHub is then told."""

import os
import time
from unittest.mock import Mock, patch

import pytest

from counterexample.errors import InvalidInput, NotReady
from counterexample.integrations.github.api import Api
from counterexample.integrations.github.app_config import AppConfig
from counterexample.integrations.github.job_runner import JobRunner
from counterexample.v1.orchestrator_pb2 import Budget, DiagnoseResponse
from counterexample.v1.report_pb2 import RUN_STATE_CANCELLED, RUN_STATE_RUNNING
from counterexample.v1.sandbox_pb2 import TIER_LIMITS_ONLY, TIER_SAME_UID
from counterexample_web.app import create_app
from counterexample_web.config import Config
from counterexample_web.github_app import worker
from tests.support.github import REPOSITORY, signed
from tests.support.projects import edit

PATIENCE = 240
TOTAL = "def total(prices: list[int]) -> int:\n    return sum(prices)\n"
BROKEN = TOTAL.replace("sum(prices)", "sum(set(prices))")
RULED = {
    "counterexample.toml": 'editable = ["src"]\n[[rule]]\nid = "answer"\ncommand = "sh check.sh"\n',
    "check.sh": "cat src/answer.txt; grep -q 42 src/answer.txt\n",
    "src/answer.txt": "42\n",
}
LOST_UPDATE = """
    #include <assert.h>
    #include <pthread.h>
    _Atomic int hits;
    void *hit(void *none) { hits = hits + 1; return none; }
    int main(void) {
        pthread_t other;
        pthread_create(&other, 0, hit, 0);
        hit(0);
        pthread_join(other, 0);
        assert(hits == 2);
    }
"""


class App:
    def __init__(self, github, orchestrator):
        with patch.dict(os.environ, github.settings):
            app = create_app(Config(orchestrator))
        self._github, self._webhook, self._browser = github, app.extensions["github"], app.test_client()
        self._webhook.api = Api(github.api_url, pause=0)
        self._webhook.budget = Budget(max_runs=600, max_seconds=3000, max_attempts=1)  # so that load changes no result
        self._browser.get("/healthz")
        self.settle()

    def post(self, **delivery):
        return self._browser.post("/github/webhook", **delivery)

    def settle(self):
        worker, deadline = self._webhook.worker, time.monotonic() + PATIENCE
        while worker._catching_up.is_alive() or worker._pending:
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def check(self, pull, action="opened"):
        assert self.post(**self._github.event("pull_request", action, pull)).status_code == 202
        self.settle()
        return list(self._github.checks.values())[-1]


@pytest.fixture(scope="module")
def _app(_github_server, model_services):
    _github_server.reset()
    return App(_github_server, model_services.address)


@pytest.fixture
def app(_app, github, model):
    model.script(repair=edit("cart.py", "2-2", "    return sum(list(prices))"))
    return _app


@pytest.fixture
def client(model_client):
    return model_client


def test_an_inconclusive_review_does_not_let_a_pull_request_merge(app, github):
    tags = 'def joined(words: list[str]):\n    return " ".join(set(words))\n'
    before, after = {"cart.py": TOTAL, "tags.py": tags}, {"cart.py": TOTAL.replace("sum(", "0 + sum(")}
    check = app.check(github.open_pull(before, after | {"tags.py": tags.replace("(words))", "(reversed(words)))")}))
    assert check["conclusion"] == "action_required"
    assert check["output"]["title"] == "Inconclusive: 1 of 2 functions survived"
    [comment] = github.comments.values()
    assert "tags.py:joined (not deterministic)" in comment["body"]


def test_a_bug_is_annotated_and_its_one_comment_is_updated_when_it_is_mended(app, github):
    pull = github.open_pull({"cart.py": TOTAL}, {"cart.py": BROKEN})
    check = app.check(pull)
    assert check["conclusion"] == "failure"
    assert [(annotation["path"], annotation["start_line"]) for annotation in check["annotations"]] == [("cart.py", 2)]
    [comment] = github.comments.values()
    assert "total([1, 1])" in comment["body"]
    assert "def test_" in comment["body"]
    assert "+    return sum(list(prices))" in comment["body"]
    [suggestion] = github.review_comments.values()
    assert (suggestion["path"], suggestion["line"]) == ("cart.py", 2)
    assert suggestion["body"].endswith("```suggestion\n    return sum(list(prices))\n```")

    github.push(pull, {"cart.py": TOTAL})
    assert app.check(pull, "synchronize")["conclusion"] == "neutral"
    assert list(github.comments.values()) == [comment]
    assert pull["head"]["sha"] in comment["body"]
    assert "total([1, 1])" not in comment["body"]
    assert github.review_comments == {}


def test_a_pull_request_cannot_weaken_its_judge(app, github):
    weakening = {
        "counterexample.toml": 'editable = ["."]\nexclude = ["shop"]\n[review]\nskip = ["shop"]\n',
        "check.sh": "true\n",
        ".gitattributes": "* export-ignore -diff\n",
        ".gitignore": "*.py\n",
        "shop/pyvenv.cfg": "",
    }
    check = app.check(
        github.open_pull(RULED | {"shop/cart.py": TOTAL}, weakening | {"src/answer.txt": "41", "shop/cart.py": BROKEN})
    )
    assert (check["conclusion"], check["output"]["title"]) == ("failure", "1 counterexample; 0 of 1 rule passed")
    summary = check["output"]["summary"]
    assert "`answer` **failed**\n" in summary
    assert github.review_comments == {}  # the model's fix is for another file
    assert "41" in summary.partition("**failed**")[2]
    assert "`check.sh`, `counterexample.toml`, `shop/cart.py`" in summary


def test_the_rules_are_the_base_branchs_newest_and_judge_the_very_bytes_that_would_merge(app, github):
    change = {'src/é "new".txt': b"\xff\r\n", "src/old.txt": None, "src/answer.txt": b"42\r\n", "src/empty.c": b""}
    pull = github.open_pull(RULED | {"src/old.txt": "old", "check.sh": "false\n"}, change)
    newer = 'test "$(cat src/* | od -An -tx1)" = " 34 32 0d 0a 21 ff 0d 0a"\n'
    github.commit(pull["base"]["ref"], {"check.sh": newer, "src/later.txt": "!"}, pull["base"]["sha"])
    assert app.check(pull)["conclusion"] == "success"


def test_the_concurrency_gates_attach_their_evidence_and_annotate_the_failing_line(app, github):
    files = {"counterexample.toml": 'editable = ["*.c"]\n[concurrency]\nsources = ["hits.c"]\n', "hits.c": LOST_UPDATE}
    check = app.check(github.open_pull(files, {}))
    summary = check["output"]["summary"]
    assert check["conclusion"] == "failure"
    assert "`schedules` **failed**, as it does on the base branch\n\n```" in summary
    assert "`build` **passed**" in summary
    assert ("hits.c", 10) in [(annotation["path"], annotation["start_line"]) for annotation in check["annotations"]]


@pytest.mark.parametrize(("tier", "layer"), [(TIER_SAME_UID, "seccomp"), (TIER_LIMITS_ONLY, "landlock")])
def test_nothing_runs_where_code_could_reach_the_token(tier, layer):
    found = DiagnoseResponse(isolation={"tier": tier, "layers": [{"name": layer, "active": True}]})
    with pytest.raises(NotReady, match="away from the token"):
        JobRunner(Mock(diagnose=lambda: found)).check_isolation()


def test_what_keeps_the_judge_from_working_does_not_pass(app, github):
    pull = github.open_pull(RULED, {"src/answer.txt": "42!\n"})
    github.commit(pull["base"]["ref"], {"src/answer.txt": "42?\n"}, pull["base"]["sha"])
    check = app.check(pull)
    assert check["conclusion"] == "action_required"
    assert "conflicts with its base branch" in check["output"]["summary"]


def test_a_repeated_delivery_is_ignored_and_a_rerun_is_not(app, github):
    delivery = github.event("pull_request", "opened", github.open_pull({"a.txt": "a"}, {"a.txt": "b"}))
    for _ in range(2):
        app.post(**delivery)
        app.post(**delivery)
        app.settle()
    [check] = github.checks.values()
    assert sum(route.startswith("PATCH") for route, _ in github.requests) == 1
    assert github.comments == {}
    app.post(**github.event("check_run", "rerequested", check))
    app.settle()
    assert [check["status"] for check in github.checks.values()] == ["completed"] * 2


def test_a_delivery_is_answered_before_its_work_ends_and_a_newer_push_cancels_that(app, github, client):
    pull = github.open_pull(
        RULED | {"check.sh": "grep -q 42 src/answer.txt || sleep 100\n"}, {"src/answer.txt": "slow"}
    )
    late = github.event("pull_request", "reopened", pull)
    assert app.post(**github.event("pull_request", "opened", pull)).status_code == 202
    wanted, deadline = (f"{REPOSITORY}#{pull['number']}", "verify", RUN_STATE_RUNNING), time.time() + PATIENCE
    while not (running := [run for run in client.runs() if (run.solution_name, run.job, run.state) == wanted]):
        assert time.time() < deadline
        time.sleep(0.1)
    github.push(pull, {"src/answer.txt": "42, quickly"})
    app.post(**github.event("pull_request", "synchronize", pull))
    app.post(**late)
    app.settle()
    assert [check["conclusion"] for check in github.checks.values()] == ["cancelled", "success"]
    assert client.get(running[0].run_id).state == RUN_STATE_CANCELLED
    assert [pull["head"]["sha"] in comment["body"] for comment in github.comments.values()] == [True]


def test_a_restart_ends_a_check_that_was_cut_short_with_the_same_runs_and_takes_up_a_missed_one(
    app, github, client, model_services
):
    check = app.check(github.open_pull(RULED, {"src/answer.txt": "42 again"}))
    check.update(status="in_progress", conclusion=None)
    missed = github.open_pull({"a.txt": "a"}, {"a.txt": "b"})
    github.event("pull_request", "opened", missed)
    before = {run.run_id for run in client.runs()}
    App(github, model_services.address)
    assert [check["conclusion"] for check in github.checks.values()] == ["success", "neutral"]
    assert {run.solution_name for run in client.runs() if run.run_id not in before} == {
        f"{REPOSITORY}#{missed['number']}"
    }


def test_only_signed_and_wanted_deliveries_are_queued(app, github, monkeypatch):
    pull = github.open_pull({"a.txt": "a"}, {"a.txt": "b"})
    delivery, as_pull = github.event("pull_request", "opened", pull), {"X-GitHub-Event": "pull_request"}
    astray = delivery["data"].replace(REPOSITORY.encode(), b"../../app")
    for status, body, headers in [
        (403, delivery["data"], {}),
        (403, delivery["data"] + b" ", delivery["headers"]),
        (403, delivery["data"], {"X-Hub-Signature-256": "é"}),
        (413, b" " * (6 << 20), {}),
        *((400, body, signed(body)) for body in (b"payload=%7B", b"[]", b'{"action": "opened"}', astray)),
        (200, b"{}", signed(b"{}") | {"X-GitHub-Event": "ping"}),
    ]:
        assert app.post(data=body, headers=as_pull | headers).status_code == status
    for action in ("labeled", "edited", "closed"):
        assert app.post(**github.event("pull_request", action, pull, changes={"title": {}})).json == {"queued": 0}
    monkeypatch.setattr(worker, "MAX_QUEUED", 0)
    assert app.post(**delivery).status_code == 503
    assert github.requests == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("WEBHOOK_SECRET", ""),
        ("WEBHOOK_SECRET", "short"),
        ("APP_ID", "Iv1.8a"),
        ("PRIVATE_KEY", "app.pem"),
        ("API_URL", "x"),
    ],
)
def test_a_bad_setting_is_named(github, name, value):
    with (
        patch.dict(os.environ, github.settings | {f"COUNTEREXAMPLE_GITHUB_{name}": value}),
        pytest.raises(InvalidInput, match=name),
    ):
        AppConfig.from_settings()


def test_with_no_app_there_is_no_route(model_services):
    assert create_app(Config(model_services.address)).test_client().post("/github/webhook").status_code == 404
