"""The web service as a process, and a real browser to look at it with."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.attacks import ROOT
from tests.support.fronts import certificate

DESKTOP, PHONE = {"width": 1280, "height": 860}, {"width": 360, "height": 740}
# So few inputs that a fix is attacked with them all, however busy the machine is.
FEW_COINS = "len(coins) <= 2\nall(x <= 4 for x in coins)\namount <= 6"

_PATIENCE_MS = 120_000  # the machine may be busy
_AXE = ROOT / ".tools" / "node_modules" / "axe-core" / "axe.min.js"
# The shell is Chromium without its toolbars, which cost more to start than our pages do.
_BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # Optimising scripts that run once would add a tenth to the browser's work.
    "--js-flags=--no-maglev --no-turbofan --single-threaded-gc --min-semi-space-size=32",
]
# Only these rules depend on the colours, or on the width.
_RULES = {
    "light": {},
    "dark": {"runOnly": ["color-contrast"]},
    "phone": {"runOnly": ["scrollable-region-focusable", "target-size"]},
}
_OPENER = build_opener(ProxyHandler({}))
_VIOLATIONS = """async (options) => (await
    axe.run(document, {...options, resultTypes: ["violations"], selectors: false})).violations
    .flatMap(({id, impact, nodes}) => nodes.map(({html}) => `${impact} ${id}: ${html.slice(0, 150)}`))"""


class Web:
    """It can be stopped, and started again on the same port."""

    def __init__(self, orchestrator):
        self._orchestrator, self._port = orchestrator, "0"

    def __enter__(self):
        flags = ["--child", "--trust-my-code", "--orchestrator", self._orchestrator, "--port", self._port]
        command = [sys.executable, "-P", "-m", "counterexample_web", *flags]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.url = self._process.stdout.readline().removeprefix("ready ").strip()
        self._port = self.url.rpartition(":")[2]
        return self

    def __exit__(self, *_):
        self._process.communicate()

    @contextmanager
    def stopped(self):
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()


@contextmanager
def nginx(backend, folder):
    """A real proxy that ends TLS on loopback, with only the settings that the docs ask for. It buffers by default."""
    if not (program := shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip("nginx is not installed")
    chain, key = certificate(folder)
    temporary = "".join(
        f"{kind}_temp_path {folder}/{kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    # It takes over a socket that is listening already, so no port is raced for and nothing is waited for.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        listener.setblocking(False)
        (folder / "nginx.conf").write_text(f"""
            daemon off; pid {folder}/nginx.pid; error_log stderr; events {{}}
            http {{ access_log off; proxy_max_temp_file_size 0; {temporary} server {{
                listen {address} ssl; ssl_certificate {chain}; ssl_certificate_key {key};
                location / {{
                    proxy_pass {backend};
                    proxy_set_header Host $http_host;
                    proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
                    proxy_set_header X-Forwarded-Proto $scheme;
                }}
            }} }}""")
        command = [program, "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf"]
        with subprocess.Popen(command, env={"NGINX": f"{listener.fileno()};"}, pass_fds=[listener.fileno()]) as proxy:
            try:
                yield f"https://{address}"
            finally:
                proxy.terminate()


def open_stream(url):
    return _OPENER.open(url, timeout=_PATIENCE_MS / 1000)


@contextmanager
def chromium():
    path = next(filter(None, map(shutil.which, _BROWSERS)), None)
    if not path:
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_FLAGS)


@contextmanager
def new_visitor(browser, url, **options):
    """A page with no cookies. It fails the test on a script's error, a broken policy, or a request to elsewhere."""
    options = {"viewport": DESKTOP, "reduced_motion": "reduce"} | options
    with browser.new_context(base_url=url, permissions=["clipboard-read", "clipboard-write"], **options) as context:
        context.set_default_timeout(_PATIENCE_MS)
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        yield page
        assert faults == []


def audit(page, state):
    """Axe finds nothing, in light or dark, and nothing is wider than a phone. SCREENSHOTS names a folder to fill."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(_AXE.read_text())
    for look, scheme, size in (("dark", "dark", DESKTOP), ("light", "light", DESKTOP), ("phone", "light", PHONE)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{state}-{look}.png"), full_page=not page.is_visible("dialog"))
        assert page.evaluate(_VIOLATIONS, _RULES[look]) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.set_viewport_size(DESKTOP)
