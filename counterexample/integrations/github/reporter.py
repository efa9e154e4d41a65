"""Telling GitHub: a check run, and one comment. Each step can be repeated without saying anything twice."""

import logging
from typing import Any

from github.CheckRun import CheckRun
from github.NamedUser import NamedUser
from github.Organization import Organization
from github.PullRequest import PullRequest
from github.Repository import Repository

from counterexample.errors import CounterexampleError
from counterexample.integrations.github import suggestions, wording
from counterexample.integrations.github.api import Api
from counterexample.integrations.github.outcome import Outcome
from counterexample.integrations.github.pulls import Target

NAME = "Counterexample"

_MARK = "<!-- counterexample:report -->"
_ANNOTATIONS_AT_ONCE = 50
_log = logging.getLogger(__name__)


class Reporter:
    def __init__(self, api: Api, repository: Repository, pull: PullRequest, target: Target, app_id: int | None) -> None:
        """Any App can make a check run with our name and key, so `app_id`, where it is known, tells ours."""
        self._api, self._repository, self._pull, self._target, self._app_id = api, repository, pull, target, app_id
        self._check: CheckRun | None = None

    def is_done(self) -> bool:
        """Says whether an earlier delivery of this event has been answered in full."""
        self._check = self._api.persist("list the check runs", self._find)
        return self._check is not None and self._check.status == "completed"

    def begin(self) -> None:
        def find_or_create() -> CheckRun:
            return self._find() or self._repository.create_check_run(
                NAME, self._target.head, external_id=self._target.key, status="in_progress"
            )

        self._check = self._check or self._api.persist(
            "create a check run, which needs `checks: write`", find_or_create
        )

    def abandon(self, conclusion: str, reason: str) -> None:
        if check := self._check:
            output = {"title": reason, "summary": reason}
            self._api.persist("end the check run", lambda: check.edit(conclusion=conclusion, output=output))

    def publish(self, outcome: Outcome) -> None:
        """Comments, and then ends the check run, so one that has ended needs nothing more.

        It ends even where comments are locked.
        """
        if not (check := self._check):
            return
        for doing, step in (
            ("comment", lambda: self._comment(outcome, check)),
            ("suggest fixes", lambda: suggestions.update(self._pull, outcome, lambda user: _is_behind(check, user))),
        ):
            try:
                self._api.persist(f"{doing}, which needs `pull-requests: write`", step)
            except CounterexampleError as error:
                _log.warning("%s", error)
        self._api.persist("end the check run", lambda: self._complete(outcome, check))

    def _find(self) -> CheckRun | None:
        runs = self._repository.get_commit(self._target.head).get_check_runs(check_name=NAME, filter="all")
        ours = (run for run in runs if self._app_id in (None, run.app.id))
        return next((run for run in ours if run.external_id == self._target.key), None)

    def _comment(self, outcome: Outcome, check: CheckRun) -> None:
        body = f"{_MARK}\n{wording.body(outcome)}"
        comments = self._pull.get_issue_comments()
        if ours := [
            comment for comment in comments if comment.body.startswith(_MARK) and _is_behind(check, comment.user)
        ]:
            if ours[0].body != body:
                ours[0].edit(body)
            for twin in ours[1:]:  # two replicas can both find none
                twin.delete()
        elif outcome.attacked or outcome.rules or outcome.troubles or outcome.is_inconclusive:
            self._pull.create_issue_comment(body)

    def _complete(self, outcome: Outcome, check: CheckRun) -> None:
        """Ends the check run. GitHub appends each request's annotations to those that it has."""
        check.update()
        output: dict[str, Any] = {"title": wording.title(outcome), "summary": wording.body(outcome)}
        if (evidence := wording.rules(outcome)) not in output["summary"]:
            output["text"] = evidence
        left = wording.annotations(outcome)[check.output.annotations_count :]
        while len(left) > _ANNOTATIONS_AT_ONCE:
            check.edit(output=output | {"annotations": left[:_ANNOTATIONS_AT_ONCE]})
            left = left[_ANNOTATIONS_AT_ONCE:]
        check.edit(conclusion=outcome.conclusion, output=output | {"annotations": left})


def _is_behind(check: CheckRun, user: NamedUser | Organization | None) -> bool:
    """Says whether the user is the App that made our check run, since anyone can write our mark."""
    return user is not None and user.login == f"{check.app.slug}[bot]"
