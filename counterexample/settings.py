"""Settings from the environment.

Read by hand: pydantic-settings takes 0.2 s to import, which every command would pay on its way to a result.
"""

import os
from contextlib import suppress
from pathlib import Path

from counterexample.errors import InvalidInput

_LARGEST_PEM = 1 << 20


def home() -> Path:
    """Returns the folder where runs and remembered choices are kept."""
    if chosen := os.environ.get("COUNTEREXAMPLE_HOME"):
        return Path(chosen).expanduser().absolute()
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "counterexample"


def database_url() -> str:
    return os.environ.get("COUNTEREXAMPLE_DATABASE_URL", "")


def token() -> str:
    return os.environ.get("COUNTEREXAMPLE_TOKEN", "").strip()


def token_for(service: str) -> str:
    """Returns the token that the orchestrator presents to "sandbox" or "research"."""
    return os.environ.get(f"COUNTEREXAMPLE_{service.upper()}_TOKEN", "").strip() or token()


def tls_file(part: str) -> bytes | None:
    """Returns the contents of the TLS file "cert", "key" or "ca"."""
    name = f"COUNTEREXAMPLE_TLS_{part.upper()}"
    if not (path := os.environ.get(name, "").strip()):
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
    text = os.environ.get(f"COUNTEREXAMPLE_{name}", "").strip()
    with suppress(ValueError):
        if not text or least <= float(text) <= most:
            return float(text or default)
    raise InvalidInput(f"COUNTEREXAMPLE_{name} must be a number from {least:g} to {most:,g}, not {text[:40]!r}")


def backend() -> str:
    return os.environ.get("COUNTEREXAMPLE_BACKEND", "").strip().lower() or "sandbox"


def judge0_url() -> str:
    return os.environ.get("COUNTEREXAMPLE_JUDGE0_URL", "").strip()


def judge0_token() -> str:
    return os.environ.get("COUNTEREXAMPLE_JUDGE0_TOKEN", "").strip()


def judge0_headers() -> str:
    return os.environ.get("COUNTEREXAMPLE_JUDGE0_HEADERS", "").strip()


def contree_url() -> str:
    return os.environ.get("COUNTEREXAMPLE_CONTREE_URL", "").strip()


def contree_key() -> str:
    return os.environ.get("COUNTEREXAMPLE_CONTREE_KEY", "").strip()


def contree_usd_per_second() -> str:
    return os.environ.get("COUNTEREXAMPLE_CONTREE_USD_PER_SECOND", "").strip()


def contree_image(toolchain: str) -> str:
    return os.environ.get(f"COUNTEREXAMPLE_CONTREE_{toolchain.upper()}_IMAGE", "").strip()


def nebius_project() -> str:
    return os.environ.get("NEBIUS_PROJECT_ID", "").strip()


def daily_cap_usd() -> str:
    return os.environ.get("COUNTEREXAMPLE_DAILY_CAP_USD", "").strip() or "5"


def rate_limit() -> str:
    return os.environ.get("COUNTEREXAMPLE_RATE_LIMIT", "").strip()


def web_hosts() -> list[str]:
    return os.environ.get("COUNTEREXAMPLE_WEB_HOSTS", "").replace(",", " ").lower().split()


def trusted_proxies() -> list[str]:
    return os.environ.get("COUNTEREXAMPLE_TRUSTED_PROXIES", "").replace(",", " ").split()


def lab_token() -> str:
    return os.environ.get("COUNTEREXAMPLE_LAB_TOKEN", "").strip()


def nebius_key() -> str:
    return os.environ.get("NEBIUS_API_KEY", "").strip()


def model_url() -> str:
    return os.environ.get("COUNTEREXAMPLE_MODEL_URL", "").strip()


def model_key() -> str:
    return os.environ.get("COUNTEREXAMPLE_MODEL_KEY", "").strip()


def model_ids(tier: str) -> list[str]:
    return os.environ.get(f"COUNTEREXAMPLE_{tier.upper()}_MODEL", "").replace(",", " ").split()


def model_prices() -> str:
    return os.environ.get("COUNTEREXAMPLE_MODEL_PRICES", "").strip()


def model_timeout() -> str:
    return os.environ.get("COUNTEREXAMPLE_MODEL_TIMEOUT", "").strip() or "300"


def tavily_key() -> str:
    return os.environ.get("TAVILY_API_KEY", "").strip()


def tavily_url() -> str:
    return os.environ.get("COUNTEREXAMPLE_TAVILY_URL", "").strip()


def log_level() -> str:
    return os.environ.get("COUNTEREXAMPLE_LOG", "warning").upper()


def log_format() -> str:
    return os.environ.get("COUNTEREXAMPLE_LOG_FORMAT", "").strip().lower()
