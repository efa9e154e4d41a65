"""What the web service accepts and refuses, in front of the real orchestrator."""

import io
import json
import re
import socket
import zipfile
from contextlib import ExitStack
from ipaddress import ip_network
from itertools import islice

import pytest

from counterexample.local import LocalServices
from counterexample_orchestrator.jobs.project import config as project_config
from counterexample_web import examples, lab_requests
from counterexample_web.app import create_app
from counterexample_web.config import Config
from counterexample_web.streams import MAX_STREAMS_PER_ADDRESS
from tests.support.attacks import ROOT
from tests.support.sandboxes import LIMITS_ONLY
from tests.support.terminal import Cli
from tests.support.web import FEW_COINS

WRONG = {"solution": "def f(n: int): return abs(n)", "reference": "def f(n: int): return n"}
PUBLIC = {"is_public": True, "hosts": ("app.example.com", ".example.net"), "proxies": (ip_network("10.0.0.0/8"),)}


@pytest.fixture
def app(services):
    return lambda **config: create_app(Config(services.address, trusts_local_code=True, **config))


def _finished(web, path="/runs", **fields):
    started = web.post(path, data=fields)
    assert started.status_code == 201, started.text
    assert "Done: " in web.get(f"{started.json['url']}/events").text
    return started.json["url"]


def _news(stream):
    return {int(number): json.loads(data) for number, data in re.findall(r"id: (\d+)\ndata: (.*)", stream)}


def test_a_balancer_may_ask_for_health_by_any_name(app):
    assert app().test_client().get("/healthz", headers={"Host": "balancer.internal"}).json == {"ready": True}


def test_a_visitor_reaches_no_part_of_anothers_run_and_the_lab_is_closed(app):
    run, stranger = _finished(app().test_client(), **WRONG), app(**PUBLIC).test_client()
    for path in ("", "/result", "/events", "/share", "/files/counterexample.in"):
        assert (app().test_client().get(run + path).status_code, stranger.get(run + path).status_code) == (200, 404)
    assert [stranger.post(f"{run}/{action}").status_code for action in ("cancel", "resume")] == [404, 404]
    assert run not in stranger.get("/").text
    stranger.set_cookie("counterexample_lab", "lab")
    posts = [stranger.post(f"/lab/{path}", data={"token": ""}) for path in ("sign-in", "repairs", "schedules")]
    behind_a_proxy = app().test_client().get("/lab", headers={"X-Forwarded-For": "192.0.2.1"})
    assert {response.status_code for response in (*posts, stranger.get("/lab"), behind_a_proxy)} == {403}


def test_signing_out_ends_that_cookie_on_every_replica_and_no_other(app):
    leaving, copied, staying = (app(**PUBLIC, lab_token="a" * 16).test_client() for _ in range(3))
    for web in (leaving, staying):
        web.post("/lab/sign-in", data={"token": "a" * 16})
    run = _finished(staying, **WRONG)
    copied.set_cookie("counterexample_lab", leaving.get_cookie("counterexample_lab").value)
    assert (copied.get("/lab").status_code, copied.get(run).status_code) == (200, 200)
    leaving.post("/lab/sign-out")
    assert (copied.get("/lab").status_code, copied.get(run).status_code) == (403, 404)
    assert staying.get("/lab").status_code == 200


def test_a_new_token_signs_everyone_out(app):
    first, second = (app(lab_token=token * 16).test_client() for token in "ab")
    first.post("/lab/sign-in", data={"token": "a" * 16})
    second.set_cookie("counterexample_lab", first.get_cookie("counterexample_lab").value)
    assert (first.get("/lab").status_code, second.get("/lab").status_code) == (200, 403)


@pytest.mark.parametrize(
    ("fields", "status", "message"),
    [
        ({"solution": " \u00a0\n"}, 400, "Paste a solution"),
        ({"problem": "é" * 600_000}, 400, "The problem is over the limit of 1 MiB"),
        ({"problem": "x" * (13 << 20)}, 413, "may carry 12 MiB"),
        ({"requirements": "n\n" * 101}, 400, "at most 100 lines"),
        ({"solution_language": "../x"}, 400, "language must be one of"),
        ({"seconds": "nan"}, 400, "at most 30"),
        ({"seconds": "31"}, 400, "at most 30"),
        ({"seed": "-1"}, 400, "must be a whole number"),
        ({"problem": "Memory Limit: 8192 MiB"}, 409, "“Memory, in MiB” to 1024 or less"),
        ({"problem": "time limit per test 20 seconds"}, 409, "“Seconds for one call” to 10 or less"),
        ({"types": "n int"}, 400, "as in `nums: list[int]`"),
        ({"carried": "not base64"}, 400, "are damaged"),
        ({"example": "../mesh"}, 400, "no example"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named(app, fields, status, message):
    response = app(**PUBLIC).test_client().post("/runs", data=WRONG | fields)
    assert (response.status_code, message in response.json["message"]) == (status, True), response.json


@pytest.mark.parametrize(
    ("fields", "remedy"),
    [
        ({"solution": "def a(n: int): pass\ndef b(n: int): pass"}, "“Function” under More options"),
        ({"solution": "def f(n: Widget): pass"}, "or its type under More options"),
        ({"solution": "print(input())"}, "under More options, a line for each line of input:\n\nn m\n"),
        ({"solution": "print(input())", "problem": "This is an interactive problem."}, "only the command line"),
    ],
)
def test_a_remedy_names_a_field_of_the_page_and_no_flag(app, fields, remedy):
    message = app().test_client().post("/runs", data=fields).json["message"]
    assert (remedy in message, "--" in message) == (True, False), message


def test_a_form_that_is_sent_before_the_scripts_have_loaded_leads_to_its_run(app):
    page = app().test_client().post("/runs", data=WRONG, headers={"Accept": "text/html"}, follow_redirects=True)
    assert 'id="trace"' in page.text


def test_a_stream_resumes_after_the_last_id_with_the_same_rows(app):
    web = app().test_client()
    run = _finished(web, **WRONG)
    whole = _news(web.get(f"{run}/events").text)
    rest = _news(web.get(f"{run}/events", headers={"Last-Event-ID": "3"}).text)
    assert rest == {number: news for number, news in whole.items() if number > 3}
    assert [news["ended"] for news in _news(web.get(f"{run}/events?after=9999").text).values()] == [True]


def test_a_silent_run_has_heartbeats_and_streams_past_an_addresss_share_poll(app):
    web = app(**PUBLIC, heartbeat_seconds=0.05).test_client()
    web.environ_base["REMOTE_ADDR"] = "192.0.2.77"
    run = web.post("/runs", data={"solution": "import time\ndef f(n: int): time.sleep(0.05)", "seconds": "30"})
    events = f"{run.json['url']}/events?after=9999"
    with ExitStack() as stack:
        stack.callback(web.post, f"{run.json['url']}/cancel")
        streams = [stack.enter_context(web.get(events)) for _ in range(MAX_STREAMS_PER_ADDRESS)]
        assert list(islice(streams[0].response, 3)) == [b"event: heartbeat\ndata:\n\n"] * 3
        assert web.get(events).text == "event: pause\ndata:\n\n"
        streams[0].close()
        assert b"heartbeat" in next(stack.enter_context(web.get(events)).response)


@pytest.mark.parametrize(
    ("name", "cheaply", "shown"),
    [
        ("coin_change", {"requirements": FEW_COINS}, "Attacked again with fresh"),
        ("best_streak", {"inputs": "300"}, "Deliberate slips caught"),
    ],
)
def test_the_examples_work_with_no_keys(app, name, cheaply, shown):
    web, form = app().test_client(), examples.ATTACKS[name].form()
    run = _finished(web, **form._asdict() | cheaply | {"seconds": "120"})
    page = web.get(run).text
    assert (shown in page, "Replayed" in page) == (True, name == "coin_change")


def _zip(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return io.BytesIO(content.getvalue()), "project.zip"


def test_a_project_that_was_saved_and_zipped_on_windows_is_run_without_its_clutter(app):
    rules = 'editable = ["src/*"]\r\n[[rule]]\r\nid = "no_secret"\r\ncommand = "test -f src/a.py -a ! -e .env"\r\n'
    files = {"p\\": "", "p\\counterexample.toml": rules.encode("utf-16"), "p\\src\\": "", "p\\src\\a.py": ""}
    files |= {"p\\.env": "KEY=1", "__MACOSX/p/._a.py": ""}
    web = app().test_client()
    assert "Its one rule passes" in web.get(_finished(web, "/lab/repairs", files=_zip(files))).text


@pytest.mark.parametrize(
    ("upload", "message"),
    [
        (lambda: _zip({"../outside": ""}), "not a plain relative path"),
        (lambda: _zip({"zeros": bytes(49 << 20)}), "of which zeros has 49.0 MiB"),
        (lambda: (io.BytesIO(b"text"), "project.zip"), "cannot be read as a zip"),
        (lambda: (io.BytesIO(b""), ""), "Choose some files"),
        (lambda: (io.BytesIO(b"pass"), "a.py"), "has no counterexample.toml"),
    ],
)
def test_a_bad_upload_is_named(app, upload, message):
    assert message in app().test_client().post("/lab/repairs", data={"files": upload()}).json["message"]


def test_serve_refuses_a_port_that_is_taken_and_to_be_public_without_isolation(tmp_path):
    cli = Cli(ROOT, tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("serve", "--grpc-port", "0", "--port", str(taken.getsockname()[1]))
    assert (done.returncode, "choose another --port" in done.stderr) == (2, True)
    cli.settings |= {"COUNTEREXAMPLE_JAIL_WITHOUT": LIMITS_ONLY, "COUNTEREXAMPLE_WEB_HOSTS": "a.test"}
    done = cli("serve", "--grpc-port", "0", "--port", "0", "--trust-my-code")
    assert (done.returncode, "this machine only" in done.stderr) == (2, True)


def test_consent_to_run_without_isolation_covers_neither_links_nor_proxies(monkeypatch):
    monkeypatch.setenv("COUNTEREXAMPLE_JAIL_WITHOUT", LIMITS_ONLY)
    with LocalServices() as bare:
        web = create_app(Config(bare.address, trusts_local_code=True)).test_client()
        assert "came in a link is never run" in web.post("/runs", data=WRONG | {"from_link": "on"}).json["message"]
        assert web.post("/runs", data=WRONG, headers={"Via": "1.1 proxy"}).status_code == 409
        assert web.post("/runs", data=WRONG).status_code == 201


@pytest.mark.parametrize(
    ("wanted", "place"),
    [
        ("/lab/models?a=%20", "/lab/models?a=%20"),
        *((path, "/lab") for path in ("//a.test", "/\\a.test", "https://a.test", "/\t/a")),
    ],
)
def test_signing_in_returns_only_to_a_page_of_ours(app, wanted, place):
    response = app(lab_token="a" * 16).test_client().post("/lab/sign-in", data={"token": "a" * 16, "next": wanted})
    assert response.location == place


def test_the_page_of_a_run_that_is_not_yours_offers_the_operator_a_way_back_to_it(app):
    run = _finished(app().test_client(), **WRONG)
    page = app(**PUBLIC, lab_token="a" * 16).test_client().get(run, headers={"Accept": "text/html"})
    assert (page.status_code, f"/lab/sign-in?next={run}" in page.text) == (404, True)


def test_a_rule_that_needs_a_package_that_the_server_lacks_gets_advice_that_fits_an_upload(app):
    config = 'editable = ["a.py"]\n[[rule]]\nid = "tests"\ncommand = "python3 -m no_such_runner"'
    web = app().test_client()
    page = web.get(_finished(web, "/lab/repairs", files=_zip({"counterexample.toml": config, "a.py": ""}))).text
    assert ("installed beside this server" in page, ".venv" in page) == (True, False)


def test_a_schedule_search_has_its_stdin_and_accepted_races_in_its_commands_and_its_repair(app, client):
    source = """#include <pthread.h>\n#include <stdio.h>\nint a, b, c;
    void *work(void *_) {\n a++;\n b++;\n c++;\n return 0; }
    int main(void) { pthread_t t; if (getchar() != 'y') return 0;
        pthread_create(&t, 0, work, 0); work(0); pthread_join(t, 0); }"""
    web = app().test_client()
    run = _finished(web, "/lab/schedules", files=(io.BytesIO(source.encode()), "a.c"), stdin="y", accepted_races="c")
    commands = re.findall(r'data-copy="(.*?)"', web.get(run).text)
    assert len(set(commands)) == 2
    assert all(
        re.fullmatch(r"counterexample interleave a.c --stdin=.* --accept-race=c .*--replay \S+", text)
        for text in commands
    )
    project = lab_requests.repair_of_schedule(client.get_with_request(run.rpartition("/")[2])).repair.project
    files = {file.name: file.content for file in project.files}
    gates = project_config.parse(files["counterexample.toml"]).concurrency
    assert (gates.sources, files[gates.stdin], gates.accept_races) == (["a.c"], b"y", ["c"])
