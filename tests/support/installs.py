"""Installing packages into another environment."""

import subprocess
import sys
from importlib.util import find_spec


def install(python, *arguments):
    """Readable by all. With uv where `make` has put it, which takes a tenth of pip's time, and failing that pip."""
    uv = [sys.executable, "-m", "uv", "pip", "install", "--system-certs", "--link-mode=copy", "--python", python]
    if not find_spec("uv") or subprocess.run([*uv, "--quiet", *arguments], umask=0o022).returncode:
        pip = [sys.executable, "-m", "pip", "--python", python, "install", "--no-compile"]
        subprocess.run([*pip, "--quiet", *arguments], check=True, umask=0o022)
