"""Fetching a problem from its site. Only a client does this, so that no server can be sent to an address."""

import html
import json
import os
import re
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

import requests

from counterexample import __version__
from counterexample.errors import InvalidInput
from counterexample.integrations.problems import pages
from counterexample.integrations.problems.pages import MAX_PAGE_BYTES
from counterexample.integrations.problems.parts import Problem
from counterexample.serving.bounded_requests import TooLarge, bounded_session
from counterexample.text_files import lossy_text
from counterexample.v1.orchestrator_pb2 import Attack
from counterexample.v1.sandbox_pb2 import File

MIRROR_SETTING = "COUNTEREXAMPLE_SITE_MIRROR"

_SECONDS = 20
_MOST_REDIRECTS = 3
_SAVE_IT = "Open it in a browser, save the page, and pass that file as --problem"
_QUESTION = "query question($slug: String!) { question(titleSlug: $slug) { title content } }"


class _Site(NamedTuple):
    name: str
    host: str
    # Its first group is the path to ask for.
    path: str
    example: str
    query: str = ""


_SITES = (
    _Site(
        "Codeforces",
        r"(?:www\.|m\d\.|mirror\.)?codeforces\.com",
        r"(/problemset/problem/\d+/\w+|(?:/group/\w+)?/(?:contest|gym)/\d+/problem/\w+)/?",
        "https://codeforces.com/problemset/problem/4/A",
        "?locale=en",
    ),
    _Site(
        "AtCoder",
        r"atcoder\.jp",
        r"(/contests/[\w-]+/tasks/[\w-]+)/?",
        "https://atcoder.jp/contests/abc300/tasks/abc300_a",
        "?lang=en",
    ),
    _Site("CSES", r"(?:www\.)?cses\.fi", r"(/[\w-]+/task/\w+)/?", "https://cses.fi/problemset/task/1068"),
    _Site(
        "Kattis",
        r"[a-z0-9-]+\.kattis\.com",
        r"((?:/[\w-]+)*/problems/\w[\w.-]*)(?:/en)?/?",
        "https://open.kattis.com/problems/hello",
    ),
    _Site(
        "LeetCode",
        r"(?:www\.)?leetcode\.com",
        r"(?:/contest/[\w-]+)?/problems/([\w-]+)(?:/.*)?",
        "https://leetcode.com/problems/two-sum",
    ),
)


def fetch(url: str) -> Problem:
    """The address is rebuilt from the parts that a site's pattern matches, so no other host is ever asked."""
    site, host, path = _recognise(url)
    origin = os.environ.get(MIRROR_SETTING, "").rstrip("/") or f"https://{host}"
    if site.name != "LeetCode":
        page = lossy_text(_download(site, origin + path + site.query))
        if problem := pages.of_a_site(url, page):
            return problem
        raise InvalidInput(
            f"{site.name}'s page at {url} holds no statement, as when it checks for a browser, or the statement is "
            f"a PDF. {_SAVE_IT}"
        )
    reply = _download(site, f"{origin}/graphql", {"query": _QUESTION, "variables": {"slug": path}})
    try:
        question = json.loads(reply)["data"]["question"]
        title, content = (question["title"], question["content"]) if question else ("", "")
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InvalidInput(f"LeetCode's reply about {path} was not understood. {_SAVE_IT}") from None
    if not question:
        raise InvalidInput(f"LeetCode has no problem {path}")
    if not (content and isinstance(content, str)):
        raise InvalidInput(f"LeetCode shows {path} only to subscribers. {_SAVE_IT}")
    statement = f"<h1>{html.escape(str(title))}</h1>\n{content}".encode(errors="replace")
    return Problem("a page of LeetCode", Attack(problem=File(name=url, content=statement)), str(title))


def _recognise(url: str) -> tuple[_Site, str, str]:
    try:
        parts = urlsplit(url)
    except ValueError:
        raise InvalidInput(f"{url[:200]} is not a URL") from None
    host = parts.netloc.lower()
    if not (site := next((site for site in _SITES if re.fullmatch(site.host, host, re.A)), None)):
        known = ", ".join(site.name for site in _SITES)
        raise InvalidInput(f"problems are fetched only from {known}, and not from {host[:100]}. {_SAVE_IT}")
    if not (path := re.fullmatch(site.path, parts.path, re.A)):
        raise InvalidInput(f"{url[:200]} is not the page of one problem, such as {site.example}")
    return site, host, path[1]


def _download(site: _Site, url: str, body: object = None) -> bytes:
    headers = {"User-Agent": f"counterexample/{__version__}", "Accept-Language": "en"}
    method = "POST" if body else "GET"
    try:
        for _ in range(_MOST_REDIRECTS + 1):
            with bounded_session(url, MAX_PAGE_BYTES) as session:
                response = session.request(
                    method, url, json=body, headers=headers, timeout=_SECONDS, allow_redirects=False
                )
            if not response.is_redirect:
                _check_status(site, response.status_code)
                return response.content
            moved = urljoin(url, response.headers["Location"])
            if re.search(r"/(?:login|enter|accounts)\b", urlsplit(moved).path):
                raise InvalidInput(f"{site.name} shows this problem only to those who are signed in. {_SAVE_IT}")
            if urlsplit(moved)[:2] != urlsplit(url)[:2]:
                break
            url = moved
    except TooLarge:
        raise InvalidInput(f"{site.name}'s page is over the limit of {MAX_PAGE_BYTES >> 20} MiB") from None
    except (requests.RequestException, ValueError) as error:
        cause = "it did not answer in time" if isinstance(error, requests.Timeout) else "the connection failed"
        raise InvalidInput(f"cannot reach {site.name}: {cause}. {_SAVE_IT}") from None
    raise InvalidInput(f"{site.name} redirects this address elsewhere. {_SAVE_IT}")


def _check_status(site: _Site, status: int) -> None:
    if status in (404, 410):
        raise InvalidInput(f"{site.name} has no such problem, or has not opened it yet (HTTP {status})")
    if status in (401, 403, 429, 503):
        raise InvalidInput(
            f"{site.name} refuses requests that do not come from a browser (HTTP {status}). {_SAVE_IT}; or send it "
            "with Competitive Companion to --problem companion"
        )
    if status != 200:
        raise InvalidInput(f"{site.name} answered with HTTP {status}. {_SAVE_IT}")
