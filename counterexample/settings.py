"""Settings from the environment.

Read by hand: pydantic-settings takes 0.2 s to import, which every command would pay on its way to a result.
"""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from counterexample.errors import InvalidInput

_LARGEST_PEM = 1 << 20


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def words(name: str) -> list[str]:
    """Reads a list, with commas or spaces between its items."""
    return text(name).replace(",", " ").split()


# Each of these reads its variable when it is called.
token = partial(text, "COUNTEREXAMPLE_TOKEN")
judge0_url = partial(text, "COUNTEREXAMPLE_JUDGE0_URL")
judge0_token = partial(text, "COUNTEREXAMPLE_JUDGE0_TOKEN")
contree_url = partial(text, "COUNTEREXAMPLE_CONTREE_URL")
contree_key = partial(text, "COUNTEREXAMPLE_CONTREE_KEY")
contree_usd_per_second = partial(text, "COUNTEREXAMPLE_CONTREE_USD_PER_SECOND")
nebius_project = partial(text, "NEBIUS_PROJECT_ID")
daily_cap_usd = partial(text, "COUNTEREXAMPLE_DAILY_CAP_USD", "5")
rate_limit = partial(text, "COUNTEREXAMPLE_RATE_LIMIT")
lab_token = partial(text, "COUNTEREXAMPLE_LAB_TOKEN")
nebius_key = partial(text, "NEBIUS_API_KEY")
model_url = partial(text, "COUNTEREXAMPLE_MODEL_URL")
model_key = partial(text, "COUNTEREXAMPLE_MODEL_KEY")
model_prices = partial(words, "COUNTEREXAMPLE_MODEL_PRICES")
model_timeout = partial(text, "COUNTEREXAMPLE_MODEL_TIMEOUT", "300")
tavily_key = partial(text, "TAVILY_API_KEY")
tavily_url = partial(text, "COUNTEREXAMPLE_TAVILY_URL")
database_url = partial(text, "COUNTEREXAMPLE_DATABASE_URL")
private_ca = partial(text, "COUNTEREXAMPLE_TLS_CA")
trusted_proxies = partial(words, "COUNTEREXAMPLE_TRUSTED_PROXIES")


def home() -> Path:
    """Returns the folder where runs and remembered choices are kept."""
    if chosen := os.environ.get("COUNTEREXAMPLE_HOME"):
        return Path(chosen).expanduser().absolute()
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "counterexample"


def builds_folder() -> Path:
    """Returns the folder where threaded programs' builds are kept, each in a file that is named by a SHA-256."""
    return home() / "builds"


def token_for(service: str) -> str:
    """Returns the token that the orchestrator presents to "sandbox" or "research"."""
    return text(f"COUNTEREXAMPLE_{service.upper()}_TOKEN") or token()


def tls_file(part: str) -> bytes | None:
    """Returns the contents of the TLS file "cert", "key" or "ca"."""
    name = f"COUNTEREXAMPLE_TLS_{part.upper()}"
    if not (path := text(name)):
        return None
    try:
        with open(path, "rb") as file:
            content = file.read(_LARGEST_PEM)
    except OSError as error:
        raise InvalidInput(f"cannot read {name}, {path}: {error.strerror}") from None
    if b"-----BEGIN" not in content:
        raise InvalidInput(f"{name} must name a PEM file, and {path} is not one")
    return content


def number(name: str, default: float, least: float, most: float) -> float:
    """Reads a numeric setting, whose `name` is given without its COUNTEREXAMPLE_."""
    given = text(f"COUNTEREXAMPLE_{name}")
    with suppress(ValueError):
        if not given or least <= float(given) <= most:
            return float(given or default)
    raise InvalidInput(f"COUNTEREXAMPLE_{name} must be a number from {least:g} to {most:,g}, not {given[:40]!r}")


def backend() -> str:
    return text("COUNTEREXAMPLE_BACKEND").lower() or "sandbox"


def web_hosts() -> list[str]:
    return [host.lower() for host in words("COUNTEREXAMPLE_WEB_HOSTS")]


def model_ids(tier: str) -> list[str]:
    return words(f"COUNTEREXAMPLE_{tier.upper()}_MODEL")


def log_level() -> str:
    return text("COUNTEREXAMPLE_LOG", "warning").upper()


def log_format() -> str:
    return text("COUNTEREXAMPLE_LOG_FORMAT").lower()
