"""Creating the App from its manifest. GitHub takes one only from a browser, and hands the App's secrets back by it."""

import hmac
import json
import re
import secrets
from collections.abc import Callable
from contextlib import closing
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from queue import SimpleQueue
from threading import Thread
from typing import Any
from urllib.parse import parse_qs, quote, urlsplit

from counterexample.integrations.github.api import Api

_FORM = """<!doctype html><html lang="en"><title>Create the App</title>
<form method="post" action="{action}"><input type="hidden" name="manifest" value="{manifest}">
<button>Create the Counterexample App on GitHub</button></form>"""
_DONE = '<!doctype html><html lang="en"><title>Created</title><p>Now go back to the terminal.'


def manifest(site: str) -> dict[str, Any]:
    given: dict[str, Any] = json.loads(files(__package__).joinpath("manifest.json").read_text())
    return given | {"url": site, "hook_attributes": {"url": f"{site.rstrip('/')}/github/webhook"}}


def ask_for_code(site: str, github: str, organization: str, invite: Callable[[str], None]) -> str:
    """Serves the form on loopback, calls `invite` with its address, and waits for GitHub's redirect."""
    state, codes = secrets.token_urlsafe(), SimpleQueue[str]()
    owner = f"/organizations/{quote(organization, safe='')}" if organization else ""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            query = {name: values[0] for name, values in parse_qs(urlsplit(self.path).query).items()}
            if not hmac.compare_digest(query.get("state", "").encode(), state.encode()):
                self.send_error(404)
                return
            has_code = re.fullmatch(r"[\w-]+", query.get("code", ""), re.ASCII)
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write((_DONE if has_code else form).encode())
            if has_code:
                codes.put(query["code"])

        def log_message(self, *_: object) -> None:
            """Logs nothing, since the address holds the code."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        here = f"http://127.0.0.1:{server.server_port}/"
        form = _FORM.format(
            action=escape(f"{github}{owner}/settings/apps/new?state={state}"),
            manifest=escape(json.dumps(manifest(site) | {"redirect_url": here})),
        )
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            invite(f"{here}?state={state}")
            return codes.get()
        finally:
            server.shutdown()


def redeem(api: Api, code: str) -> tuple[dict[str, str], str]:
    """Returns the web service's settings, and the page on which to install the App."""
    with closing(api.connect(None)) as github:
        path = f"/app-manifests/{code}/conversions"
        _, app = api.persist("fetch the App's secrets", lambda: github.requester.requestJsonAndCheck("POST", path))
    settings = {
        "COUNTEREXAMPLE_GITHUB_API_URL": api.url,
        "COUNTEREXAMPLE_GITHUB_APP_ID": str(app["id"]),
        "COUNTEREXAMPLE_GITHUB_WEBHOOK_SECRET": app["webhook_secret"],
        "COUNTEREXAMPLE_GITHUB_PRIVATE_KEY": app["pem"].replace("\n", "\\n"),
    }
    return settings, f"{app['html_url']}/installations/new"
