"""A pull request as it stood when its check began, and whether it still does."""

import threading
import time
from dataclasses import dataclass

from github.PullRequest import PullRequest

from counterexample.errors import Unavailable
from counterexample.integrations.github.api import Api

_POLL_SECONDS = 20
_LAG_TRIES = 5


@dataclass(frozen=True)
class Target:
    """A target is the head of a pull request that an event asks to have checked."""

    repository: str  # OWNER/NAME
    number: int
    head: str
    # The same for every delivery of one event. It is kept on the check run, which so records what has been done.
    key: str
    # The pull request's `updated_at` in the event, if it has one.
    as_of: float = 0


class Superseded(Exception):
    """The pull request has a newer push or another base, or is closed."""


class PullWatcher:
    """Events arrive in any order, so one never cancels a check. It sets `news`, and GitHub is asked."""

    def __init__(self, api: Api, pull: PullRequest, target: Target, news: threading.Event) -> None:
        self._api, self._pull, self._target, self._news = api, pull, target, news
        for _ in range(_LAG_TRIES):  # an event can outrun the API
            if pull.head.sha != target.head and pull.updated_at and pull.updated_at.timestamp() <= target.as_of:
                time.sleep(api.pause)
                self._ask()
        self._base, self._asked_at = pull.base.ref, time.monotonic()

    def check(self, *, afresh: bool = False) -> None:
        """Raises Superseded."""
        if afresh or self._news.is_set() or time.monotonic() - self._asked_at > _POLL_SECONDS:
            self._news.clear()
            try:
                self._ask()
            except Unavailable:
                if afresh:
                    raise
        if (self._pull.state, self._pull.head.sha, self._pull.base.ref) != ("open", self._target.head, self._base):
            raise Superseded

    def _ask(self) -> None:
        self._asked_at = time.monotonic()
        self._api.persist("read the pull request", self._pull.update)  # conditional, so free unless it has changed
