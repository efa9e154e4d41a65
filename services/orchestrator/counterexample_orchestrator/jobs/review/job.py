"""A review, step by step."""

from collections.abc import Mapping
from dataclasses import dataclass

from counterexample.errors import InvalidInput
from counterexample.inputs.source_paths import UNREVIEWED_ENDINGS, is_test
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.events_pb2 import STEP_LOADING, RunEnded
from counterexample.v1.orchestrator_pb2 import StartRunRequest
from counterexample.v1.review_pb2 import REVIEW_OUTCOME_FAILED
from counterexample.v1.sandbox_pb2 import DescribeSandboxResponse
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.jobs.context import JobContext, open_job
from counterexample_orchestrator.jobs.review.changes.changed_functions import Change, ChangedFunction
from counterexample_orchestrator.jobs.review.checkouts import Checkout, Libraries
from counterexample_orchestrator.jobs.review.comparing.search import Allowance
from counterexample_orchestrator.jobs.review.config import Config, Patterns
from counterexample_orchestrator.jobs.review.context import ReviewContext
from counterexample_orchestrator.jobs.review.function_reports import FunctionReports
from counterexample_orchestrator.jobs.review.jails import JailSettings
from counterexample_orchestrator.jobs.review.reviewer import Reviewer
from counterexample_orchestrator.jobs.review.routes import Routes
from counterexample_orchestrator.models.provider import Provider
from counterexample_orchestrator.reporting.messages import text
from counterexample_orchestrator.reporting.reporter import Reporter
from counterexample_orchestrator.runs.budget import Budget
from counterexample_orchestrator.runs.evidence import conclude
from counterexample_orchestrator.runs.run import Run

MOST_FUNCTIONS = 1000

_INPUTS, _ATTEMPTS = 10_000, 2
_FEWEST_SECONDS, _SECONDS_EACH, _MOST_SECONDS = 15, 2, 600
_NO_MODEL = "To attack new functions against their docstrings, set NEBIUS_API_KEY or COUNTEREXAMPLE_MODEL_URL."


@dataclass(frozen=True)
class ReviewJob:
    request: StartRunRequest
    old_files: Mapping[str, bytes]
    new_files: Mapping[str, bytes]
    libraries: Libraries
    config: Config
    only: Patterns
    backend: Backend
    offer: DescribeSandboxResponse
    budget: Budget
    provider: Provider | None

    def __call__(self, run: Run) -> RunEnded:
        request = self.request
        with open_job(run, self.backend, self.budget, request.trust_code) as job:
            self.budget.start()
            # The reviewer shares out the time itself.
            with (
                self.budget.overtime(),
                self._checkout(job, self.old_files) as old,
                self._checkout(job, self.new_files) as new,
            ):
                job.reporter.step(STEP_LOADING)
                change = Change(self._paths(), lambda path: (old.of(path).version, new.of(path).version))
                touched = change.subjects()
                subjects = self._subjects(touched, old, new)
                asker = job.asker(self.provider) if self.provider else None
                given = self._given(subjects)
                routes = Routes(subjects, old, new, self.config, given)
                may_go_on = not request.budget.max_runs
                context = ReviewContext(job, self.config, routes, old, new, asker, given, may_go_on)
                reviewer = Reviewer(context, subjects, self._allowance(len(subjects)))
                reviewer.review()
                if asker and not request.review.no_fix:
                    reviewer.fix(request.budget.max_attempts or _ATTEMPTS, request.repair_tier)
            self.budget.stop()
            if reviewer.lacked_model and not request.no_model:
                job.reporter.suggest(_NO_MODEL)
        return self._ending(reviewer.reports, self._omissions(change, touched, subjects), job.reporter)

    def _checkout(self, job: JobContext, files: Mapping[str, bytes]) -> Checkout:
        most = self.offer.most_limits
        settings = JailSettings(job.backend, job.trust_code, job.reporter.watch, most.cpu_seconds, most.memory_bytes)
        return Checkout(files, self.libraries, settings)

    def _paths(self) -> list[str]:
        return sorted({*self.request.review.added, *(file.name for file in self.request.review.old_files)})

    def _subjects(self, touched: list[ChangedFunction], old: Checkout, new: Checkout) -> list[ChangedFunction]:
        subjects = [subject for subject in touched if not self.only or subject in self.only]
        if len(subjects) > MOST_FUNCTIONS:
            raise InvalidInput(
                f"the change touches {len(subjects):,} functions, and a review takes {MOST_FUNCTIONS:,}; "
                "choose some with --only, or a nearer --base"
            )
        old.expect_calls(subject.old for subject in subjects if subject.old)
        new.expect_calls(subject.new for subject in subjects)
        return subjects

    def _given(self, subjects: list[ChangedFunction]) -> dict[str, dict[str, str]]:
        """Returns the caller's own sources for each function, by the name that each must define."""
        review, given = self.request.review, dict[str, dict[str, str]]()
        for name, sources in (("oracle", review.oracles), ("is_legal", review.validators), ("check", review.checkers)):
            for key, source in sources.items():
                given.setdefault(key, {})[name] = source
        if stray := given.keys() - {subject.key for subject in subjects}:
            raise InvalidInput(f"code was given for {min(stray)[:200]}, which is no changed or new PATH:FUNCTION")
        return given

    def _allowance(self, functions: int) -> Allowance:
        terms, seconds = self.request.budget, self.budget.max_seconds
        if not terms.HasField("max_seconds"):
            wanted = min(max(_FEWEST_SECONDS, _SECONDS_EACH * functions), _MOST_SECONDS)
            seconds = max(seconds, wanted * self.backend.slowness)
        return Allowance(terms.max_runs or _INPUTS, seconds, self.request.seed)

    def _omissions(self, change: Change, touched: list[ChangedFunction], subjects: list[ChangedFunction]) -> list[str]:
        unrun = {
            path: f"{reason}; `accept` it, or list it under `skip`"
            for path, reason in (change.scripts(touched) | self._in_other_languages()).items()
            if not any(entry.has_file(path) for entry in self.config.accept)
        }
        unread = [
            reason
            for path, reason in (change.unreadable | unrun).items()
            if not self.config.skip.has_file(path) and (not self.only or self.only.may_be_in(path))
        ]
        if touched and not subjects:
            return [*unread, f"--only leaves out every changed function, such as {touched[0].key}"]
        return unread

    def _in_other_languages(self) -> dict[str, str]:
        return {
            path: f"{path} is in a language that a review does not read"
            for path in self._paths()
            if path.endswith(UNREVIEWED_ENDINGS) and path in self.new_files and not is_test(path)
        }

    def _ending(self, reports: FunctionReports, omissions: list[str], reporter: Reporter) -> RunEnded:
        results, work = reports.entries.values(), reports.work.whole(reports.entries, omissions)
        ended = RunEnded(state=pb.RUN_STATE_FINISHED, verdict=pb.VERDICT_SURVIVED, stats=reporter.stats())
        ended.answers_checked = any(result.answers_compared for result in results)
        if any(result.outcome == REVIEW_OUTCOME_FAILED for result in results):
            ended.verdict = pb.VERDICT_COUNTEREXAMPLE
            for omission in dict.fromkeys(work.omissions if work else ()):
                reporter.note(f"Not all was reviewed: {omission}.")
        elif work:
            conclusion = conclude(work)
            ended.verdict, ended.explanation = conclusion.verdict, text(conclusion.reason)
        return ended
