"""The HTTP port for monitors: /metrics, which needs the service's token, and /healthz and /readyz, which do not."""

import socket
import threading
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from counterexample import settings
from counterexample.serving import metrics
from counterexample.serving.guard import presents

_SLOWEST_CLIENT_SECONDS = 10


def start_monitoring(address: str, hindrance: Callable[[], str]) -> int:
    """Returns the port. Raises OSError."""
    page, token = metrics.enable(), settings.token()
    host, _, port = address.rpartition(":")

    class Handler(BaseHTTPRequestHandler):
        timeout = _SLOWEST_CLIENT_SECONDS

        def do_GET(self) -> None:
            status, body = self._answer()
            self.send_response(status)
            self.send_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def _answer(self) -> tuple[HTTPStatus, bytes]:
            match self.path.partition("?")[0]:
                case "/healthz":
                    return HTTPStatus.OK, b"alive\n"
                case "/readyz":
                    found = hindrance()
                    return HTTPStatus.SERVICE_UNAVAILABLE if found else HTTPStatus.OK, f"{found or 'ready'}\n".encode()
                case "/metrics" if token and not presents(self.headers.get("Authorization", ""), token):
                    return HTTPStatus.UNAUTHORIZED, b"send the service's token as Authorization: Bearer\n"
                case "/metrics":
                    return HTTPStatus.OK, page()
            return HTTPStatus.NOT_FOUND, b"there are /metrics, /healthz and /readyz\n"

        def log_message(self, format: str, *args: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

    server = Server((host.strip("[]"), int(port)), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port
