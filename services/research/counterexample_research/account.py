"""Where Tavily is, and the key to it."""

from dataclasses import dataclass, field

from counterexample import settings
from counterexample.errors import InvalidInput
from counterexample.serving.providers import Endpoint, checked_key, endpoint

_TAVILY_URL = "https://api.tavily.com"


@dataclass(frozen=True)
class Account:
    endpoint: Endpoint
    key: str = field(repr=False)


def configured_account() -> Account:
    # Without a key Tavily's client does not fail: it calls the public service anonymously.
    if not settings.tavily_key():
        raise InvalidInput("research needs a Tavily key; set TAVILY_API_KEY")
    return Account(
        endpoint(settings.tavily_url() or _TAVILY_URL, "COUNTEREXAMPLE_TAVILY_URL"),
        checked_key(settings.tavily_key(), "TAVILY_API_KEY"),
    )
