"""No reply, of any status, is read without a limit of size and of time."""

import socketserver
import threading
import tracemalloc
import zlib
from contextlib import contextmanager, suppress
from itertools import chain, repeat

import pytest
import requests

from counterexample.deploy import probes
from counterexample.errors import CounterexampleError, Unavailable
from counterexample.integrations.github import api as github_api
from counterexample.integrations.problems import sites
from counterexample.serving.bounded_requests import TooLarge, bounded_session
from counterexample.serving.providers import endpoint
from counterexample_orchestrator.models.server import Lost, Rejected, Server

_MIB = bytes(1 << 20)


def _flood():
    return "\r\n", repeat(_MIB, 200), 0


def _bomb():
    packer = zlib.compressobj(wbits=31)
    first, again = (packer.compress(_MIB) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return "Content-Encoding: gzip\r\n\r\n", [first + again * 200], 0


def _trickle(start):
    return lambda: (start, repeat(b"0"), 0.02)


LARGE = {"flood": _flood, "bomb": _bomb}
SLOW = {
    "headers": _trickle("X-Slow: "),
    "body": _trickle("\r\n"),
    "stated length": _trickle("Content-Length: 99999\r\n\r\n"),
    "chunk size": _trickle("Transfer-Encoding: chunked\r\n\r\n"),
}


@contextmanager
def serving(status, reply):
    """Yields its URL. A trickle goes on for as long as the client listens."""
    stopped = threading.Event()

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            start, pieces, pause = reply()
            with suppress(OSError):
                self.request.recv(1 << 16)
                for piece in chain([f"HTTP/1.1 {status} X\r\n{start}".encode()], pieces):
                    self.request.sendall(piece)
                    if stopped.wait(pause):
                        break
                self.request.recv(1 << 16)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            stopped.set()
            server.shutdown()


@contextmanager
def little_memory():
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < 40 << 20
    finally:
        tracemalloc.stop()


def _ask_model(url, seconds):
    Server(endpoint(url, "the URL"), "", seconds).complete("m", [], {}, "key")


def _get(url, seconds):
    with bounded_session(url, 1 << 20) as session:
        return session.get(url, timeout=seconds)


@pytest.mark.parametrize("reply", LARGE.values(), ids=LARGE)
@pytest.mark.parametrize(
    ("status", "error", "words"),
    [(200, Lost, "over the limit of 8 MiB"), (500, Rejected, "answered 500"), (502, Lost, "answered 502")],
)
def test_a_models_huge_reply_is_cut_off(reply, status, error, words):
    with serving(status, reply) as url, little_memory(), pytest.raises(error, match=words):
        _ask_model(url, 60)


@pytest.mark.parametrize("reply", SLOW.values(), ids=SLOW)
def test_a_trickle_ends_at_the_deadline(reply):
    with serving(200, reply) as url:
        with pytest.raises(Lost, match=r"no answer in 0\.2 s"):
            _ask_model(url, 0.2)
        with pytest.raises(requests.ReadTimeout):
            _get(url, 0.2)


def test_an_errors_status_stands_when_its_body_never_ends(monkeypatch):
    monkeypatch.setattr("counterexample.serving.deadlines._ERROR_SECONDS", 0.1)
    with serving(500, SLOW["body"]) as url:
        with pytest.raises(Rejected, match="answered 500"):
            _ask_model(url, 3600)
        assert _get(url, 3600).status_code == 500


@pytest.mark.parametrize("reply", LARGE.values(), ids=LARGE)
def test_a_huge_reply_to_any_other_client_is_cut_off(reply):
    with serving(200, reply) as url, serving(500, reply) as failing, little_memory():
        with pytest.raises(TooLarge):
            _get(url, 60)
        assert len(_get(failing, 60).content) == 64 << 10
        with pytest.raises(Unavailable, match="over the limit of 8 MiB"):
            probes.fetch("GET", url)


@pytest.mark.parametrize("reply", LARGE.values(), ids=LARGE)
@pytest.mark.parametrize(("status", "words"), [(200, "too large"), (403, "answered 403"), (500, "answered 500")])
def test_githubs_huge_reply_is_cut_off(reply, status, words, monkeypatch):
    monkeypatch.setattr(github_api, "_LARGEST_REPLY", 1 << 20)
    with serving(status, reply) as url, little_memory():
        api = github_api.Api(url, pause=0)
        with pytest.raises(CounterexampleError, match=words):
            api.persist("read it", api.connect(None).get_repo("some/repository").complete)


@pytest.mark.parametrize(
    ("status", "reply", "cause"),
    [
        *((200, trickle, "did not answer in time") for trickle in SLOW.values()),
        (302, lambda: ("Location: /login\r\n\r\n", repeat(_MIB, 200), 0), "signed in"),
    ],
    ids=[*SLOW, "a flood in a redirect"],
)
def test_a_problems_site_is_held_to_the_same_limits(status, reply, cause, monkeypatch):
    monkeypatch.setattr(sites, "_SECONDS", 0.2 if status == 200 else 60)
    with serving(status, reply) as url, little_memory():
        monkeypatch.setenv(sites.MIRROR_SETTING, url)
        with pytest.raises(CounterexampleError, match=cause):
            sites.fetch("https://cses.fi/problemset/task/2")
