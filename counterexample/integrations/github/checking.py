"""Checking one pull request, step by step."""

import tempfile
import threading
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from github import Auth
from github.PullRequest import PullRequest
from github.Repository import Repository

from counterexample.errors import CounterexampleError, NotAllowed
from counterexample.integrations.github.api import Api
from counterexample.integrations.github.clone import Clone
from counterexample.integrations.github.job_runner import JobRunner
from counterexample.integrations.github.jobs import Commits, Jobs
from counterexample.integrations.github.outcome import Outcome
from counterexample.integrations.github.pulls import PullWatcher, Superseded, Target
from counterexample.integrations.github.reporter import Reporter


class Checked(NamedTuple):
    outcome: Outcome
    is_published: bool


@dataclass(frozen=True)
class Checker:
    api: Api
    runner: JobRunner
    # Of the App. An Action has none, and has its log to report in when its token may only read.
    app_id: int | None = None
    packages: Path | None = None

    def check(self, target: Target, auth: Auth.Auth, news: threading.Event | None = None) -> Checked | None:
        """Checks a pull request. Returns None if that has been done already, or is superseded."""
        with closing(self.api.connect(auth)) as github:
            repository = github.get_repo(target.repository)
            pull = self.api.persist("read the pull request", lambda: repository.get_pull(target.number).complete())
            watcher = PullWatcher(self.api, pull, target, news or threading.Event())
            reporter = Reporter(self.api, repository, pull, target, self.app_id)
            try:
                if self.app_id and reporter.is_done():
                    return None
                watcher.check()
                is_published = self._begin(reporter)
                outcome = Outcome(target.head)
                try:
                    self._judge(target, repository, pull, auth, watcher, outcome)
                except CounterexampleError as error:
                    outcome.troubles.append(f"Nothing was checked: {error}")
                watcher.check(afresh=True)
                reporter.publish(outcome)
                return Checked(outcome, is_published)
            except Superseded:
                reporter.abandon("cancelled", "The pull request has changed or closed since")
                return None
            except BaseException as error:
                with suppress(CounterexampleError):
                    conclusion = "cancelled" if isinstance(error, KeyboardInterrupt) else "action_required"
                    reporter.abandon(conclusion, "The check was broken off; run it again")
                raise

    def _begin(self, reporter: Reporter) -> bool:
        try:
            reporter.begin()
        except NotAllowed:
            if self.app_id:
                raise
            return False
        return True

    def _judge(
        self,
        target: Target,
        repository: Repository,
        pull: PullRequest,
        auth: Auth.Auth,
        watcher: PullWatcher,
        outcome: Outcome,
    ) -> None:
        def find_commits() -> Commits:
            base = repository.get_branch(pull.base.ref).commit.sha  # the pull request's own `base.sha` can be old
            comparison = repository.compare(base, target.head, comparison_commits_per_page=1)
            return Commits(comparison.merge_base_commit.sha, base, target.head)

        self.runner.check_isolation()
        commits = self.api.persist("compare it with its base, which needs `contents: read`", find_commits)
        with tempfile.TemporaryDirectory(prefix="counterexample-pull-") as scratch:
            clone = Clone(Path(scratch, "git"), watcher.check)
            clone.fetch(pull.base.repo.clone_url, self.api.persist("get a token", lambda: auth.token), commits)
            jobs = Jobs(clone, commits, f"{target.repository}#{target.number}", Path(scratch), self.packages)
            self.runner.run_all(jobs, outcome, f"{target.repository} {target.key}", watcher.check)
