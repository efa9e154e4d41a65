"""`python -m benchmarks.suite.llama MODEL.gguf`: `weak`, against that model behind llama.cpp on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from unittest.mock import patch

import requests

from benchmarks.suite import problems, statements

# A small model may ramble until its context is full, so each of the three calls at once gets a small one.
_LIMITS = ("--ctx-size", "6144", "--parallel", "3", "--repeat-penalty", "1.1")


def main() -> None:
    if len(sys.argv) < 2 or not os.path.isfile(sys.argv[1]) or not shutil.which("llama-server"):
        sys.exit("this needs llama.cpp's llama-server on the PATH, and a model: make bench-weak MODEL=FILE.gguf")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = ["llama-server", "--model", sys.argv[1], "--host", "127.0.0.1", "--port", str(port), *_LIMITS]
    with tempfile.TemporaryDirectory() as home, subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            _await(server, f"http://127.0.0.1:{port}/health")
            kept = {name: value for name, value in os.environ.items() if not name.startswith("COUNTEREXAMPLE_")}
            ours = {"COUNTEREXAMPLE_MODEL_URL": f"http://127.0.0.1:{port}/v1", "COUNTEREXAMPLE_HOME": home}
            suite = [problem for problem in problems.load() if problem.name in sys.argv[2:] or not sys.argv[2:]]
            with patch.dict(os.environ, kept | ours, clear=True):
                for line in statements.weak_model(suite, None, 0):
                    print(line, flush=True)
        finally:
            server.terminate()


def _await(server: subprocess.Popen[bytes], url: str) -> None:
    with requests.Session() as session:
        session.trust_env = False
        while server.poll() is None:
            with suppress(requests.RequestException):
                if session.get(url, timeout=5).ok:
                    return
            time.sleep(0.2)
    sys.exit(f"llama-server stopped with code {server.returncode}; run it by hand to see why")


if __name__ == "__main__":
    main()
