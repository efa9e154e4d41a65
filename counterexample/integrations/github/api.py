"""The way to GitHub's REST API: paced, patient with rate limits, and with errors of our own."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from github import Auth, Github, GithubException, GithubRetry, RateLimitExceededException
from requests import RequestException
from urllib3 import Retry

from counterexample import __version__
from counterexample.errors import NotAllowed, NotFound, Unavailable

T = TypeVar("T")

_TRIES = 4
_LONGEST_WAIT = 3660  # the primary limit is renewed every hour


class _RateLimitRetry(GithubRetry):
    def increment(  # type: ignore[override]
        self, method: str | None = None, url: str | None = None, response: Any = None, *args: Any, **kwargs: Any
    ) -> Retry:
        if response is not None and response.status == 429:
            response.status = 403  # GitHub uses either for a limit, and the library knows only this one
        return super().increment(method, url, response, *args, **kwargs)


@dataclass(frozen=True)
class Api:
    url: str
    # GitHub asks for a second between writes.
    pause: float = 1

    def connect(self, auth: Auth.Auth | None) -> Github:
        """Opens a client for one thread.

        It repeats only what a rate limit refused, since any other write may have taken effect.
        """
        retry = _RateLimitRetry(
            total=_TRIES,
            read=0,
            status_forcelist=[429],
            allowed_methods=None,
            max_rate_limit_wait=_LONGEST_WAIT,
        )
        return Github(
            auth=auth,
            base_url=self.url.rstrip("/"),
            user_agent=f"counterexample/{__version__}",
            per_page=100,
            timeout=30,
            retry=retry,
            lazy=True,
            seconds_between_requests=None,
            seconds_between_writes=self.pause,
        )

    def persist(self, doing: str, step: Callable[[], T]) -> T:
        """Repeats `step` through an outage. So a step that writes must first look for what an earlier try left."""
        for attempt in range(_TRIES):
            time.sleep(self.pause * (2**attempt - 1))
            try:
                return step()
            except GithubException as error:
                said = error.data.get("message") if isinstance(error.data, dict) else None
                cause = f"GitHub answered {error.status}{f', {said}' if said else ''}"
                if isinstance(error, RateLimitExceededException):
                    break
                if error.status < 500:
                    kind = NotFound if error.status == 404 else NotAllowed
                    raise kind(f"cannot {doing}: {cause}") from None
            except RequestException as error:
                cause = f"GitHub did not answer ({type(error).__name__})"
        raise Unavailable(f"cannot {doing}: {cause}")
