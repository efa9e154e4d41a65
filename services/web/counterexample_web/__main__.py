"""`python -m counterexample_web --orchestrator ADDRESS`. It checks all that it can, and only then opens its port."""

import argparse
import socket
from functools import partial

from counterexample.errors import InvalidInput
from counterexample.serving.lifecycle import announce, start_logging
from counterexample_web.app import create_app
from counterexample_web.config import Config, is_loopback
from counterexample_web.server import Server

_USUAL_PORT = 8000


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m counterexample_web")
    parser.add_argument("--orchestrator", required=True, help="its address")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, help=f"default: {_USUAL_PORT}, or any free port if that is taken")
    parser.add_argument("--trust-my-code", action="store_true", help="run local code even in the limits-only tier")
    parser.add_argument("--child", action="store_true", help="stop when stdin closes")
    flags = parser.parse_args()
    start_logging("web")
    try:
        listener = _bind(flags.host, flags.port)
        host, port = listener.getsockname()[:2]
        config = Config.from_settings(flags.orchestrator, is_loopback(host), flags.trust_my_code)
    except InvalidInput as error:
        announce(f"misconfigured {error}")
        raise SystemExit(2) from None
    url = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    Server(listener, create_app(config), partial(announce, f"ready {url}"), follows_parent=flags.child).run()


def _bind(host: str, port: int | None) -> socket.socket:
    """Binds the page's socket, which does not listen yet."""
    wanted = _USUAL_PORT if port is None else port
    try:
        family, *_, address = socket.getaddrinfo(host.strip("[]"), wanted, type=socket.SOCK_STREAM)[0]
        listener = socket.socket(family)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        # While it is set, another server that is starting could bind the same port.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 0)
    except (OSError, ValueError, OverflowError) as error:
        if port is None:
            return _bind(host, 0)
        cause = getattr(error, "strerror", None) or error
        raise InvalidInput(
            f"cannot listen on {host!r}, port {port}: {cause}; choose another --port or --host"
        ) from None
    return listener


if __name__ == "__main__":
    main()
