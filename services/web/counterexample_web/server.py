"""gunicorn, with one process of many threads: nearly all of them only wait for a run's next event."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.workers.gthread import ThreadWorker

from counterexample.serving.lifecycle import await_parent
from counterexample_web.streams import MAX_STREAMS

_SPARE_THREADS = 64  # for pages, however many streams are open
_DRAIN_SECONDS = 1


class Worker(ThreadWorker):  # type: ignore[misc]
    def handle_quit(self, *_: object) -> None:
        self._stop()

    def run(self) -> None:
        self.app.on_ready()
        super().run()
        self._stop()

    def _stop(self) -> None:
        sys.stderr.flush()
        os._exit(0)  # the threads of open streams would never end, and their pages will reconnect


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, listener: socket.socket, app: Flask, on_ready: Callable[[], None], follows_parent: bool) -> None:
        self.on_ready = on_ready
        self._listener = listener
        self._app = app
        self._follows_parent = follows_parent
        super().__init__()

    def load_config(self) -> None:
        chosen: dict[str, Any] = {
            "bind": f"fd://{self._listener.detach()}",
            "worker_class": f"{__name__}.{Worker.__name__}",
            "workers": 1,
            "threads": MAX_STREAMS + _SPARE_THREADS,
            "worker_connections": 1000,
            "keepalive": 75,
            "timeout": 0,
            "graceful_timeout": _DRAIN_SECONDS,
            "forwarded_allow_ips": "",  # visitors.py decides whom to believe
            "loglevel": "warning",
            "control_socket_disable": True,
            "when_ready": self._when_ready,
        }
        for name, value in chosen.items():
            if name in self.cfg.settings:
                self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._app

    def _when_ready(self, _: object) -> None:
        if self._follows_parent:
            threading.Thread(target=_stop_with_parent, daemon=True).start()


def _stop_with_parent() -> None:
    await_parent()
    os.kill(os.getpid(), signal.SIGINT)
