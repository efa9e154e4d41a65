"""Choosing what a function is held to when it has no old version: a given oracle, its own checks, or its docstring."""

from collections import deque
from contextlib import suppress
from dataclasses import replace

from counterexample.report.words import counted
from counterexample.v1 import review_pb2 as pb
from counterexample.v1.events_pb2 import STEP_WRITING_ORACLE
from counterexample_orchestrator.jobs.review import oracles, own_checks
from counterexample_orchestrator.jobs.review.changes.changed_functions import ChangedFunction
from counterexample_orchestrator.jobs.review.comparing.search import Allowance, SearchTerms, Skipped
from counterexample_orchestrator.jobs.review.context import ReviewContext
from counterexample_orchestrator.jobs.review.function_reports import DOCSTRING, GIVEN, FunctionReports
from counterexample_orchestrator.jobs.review.oracles import DocstringOracles
from counterexample_orchestrator.jobs.review.preparing import Prepared
from counterexample_orchestrator.jobs.review.searcher import Searcher
from counterexample_orchestrator.reporting.counts import InputCounts
from counterexample_orchestrator.spec.type_hints import NEVER

# This is enough to see whether it can be judged at all, before an oracle is paid for.
_GLANCE = Allowance(250, 0.5, 0)


class NewCodeReview:
    def __init__(self, context: ReviewContext, reports: FunctionReports, searcher: Searcher) -> None:
        self.lacked_model = False
        # These wait for a model's oracle, which has been asked for where calls were left.
        self.documented = deque[tuple[Prepared, DocstringOracles | None]]()
        self._context, self._reports, self._searcher = context, reports, searcher

    def begin(self, subject: ChangedFunction, why: str) -> None:
        """`why` says why there is no old version to compare with. Raises Skipped."""
        context, entry = self._context, self._reports[subject]
        if context.has_given_oracle(subject):
            self._searcher.search(self._prepared(subject), GIVEN, context.given[subject.key].get("oracle", ""))
            return
        if not context.config.accepts(subject):
            self._by_own_checks(subject)
        try:
            if not entry.HasField("finding"):
                self._begin_documented(subject, why)
        except Skipped as error:
            if not entry.outcome or error.reason not in (pb.SKIP_REASON_NO_ORACLE, pb.SKIP_REASON_NO_ARGUMENTS):
                raise

    def against_docstring(self, prepared: Prepared, written: DocstringOracles | None) -> None:
        context = self._context
        context.check_time()
        assert context.asker
        context.job.reporter.step(STEP_WRITING_ORACLE)
        written = written or DocstringOracles(prepared, context.asker, context.job.run)
        self._searcher.search(prepared, DOCSTRING, written.first(), written)

    def _prepared(self, subject: ChangedFunction) -> Prepared:
        return replace(self._context.routes.direct(subject._replace(old=None)), subject=subject)

    def _by_own_checks(self, subject: ChangedFunction) -> None:
        """Generated inputs can show a failure, but only the tests' calls make that the ground for a pass."""
        routes, direct = self._context.routes, None
        with suppress(Skipped):
            direct = self._prepared(subject)
        returns, tests = direct.returns if direct else NEVER, routes.tests_text(subject)
        if recorded := routes.recorded(subject, is_against_old_version=False):
            with suppress(Skipped):
                pair = own_checks.own_checks(
                    recorded, returns, tests, is_recorded=True, before=routes.as_it_was(recorded)
                )
                self._searcher.search(recorded, own_checks.LABEL, pair=pair, part=0.5)
        if direct and not (
            self._reports.has_finding(subject) or direct.calling.is_guessed or routes.is_private(subject)
        ):
            with suppress(Skipped):
                pair = own_checks.own_checks(direct, returns, tests, is_recorded=False)
                if claim := direct.new_search(SearchTerms(pair, _GLANCE, InputCounts())).run():
                    self._reports.add_finding(direct, claim, own_checks.LABEL)

    def _begin_documented(self, subject: ChangedFunction, why: str) -> None:
        context = self._context
        if not subject.new.documentation:
            raise Skipped(pb.SKIP_REASON_NO_ORACLE, f"{why}, and it has no docstring to hold it to")
        prepared = self._prepared(subject)
        if prepared.new_search(SearchTerms(prepared.against_itself(), _GLANCE, InputCounts())).run():
            raise Skipped(pb.SKIP_REASON_NOT_DETERMINISTIC, "it gives different results in different processes")
        claim, examples = oracles.broken_example(prepared)
        if claim:
            self._reports.add_finding(prepared, claim, DOCSTRING)
        elif not context.asker:
            self.lacked_model = True
            checked = f"; it agrees with {counted(examples, 'example')} in its docstring" if examples else ""
            raise Skipped(pb.SKIP_REASON_NO_ORACLE, f"{why}, and there is no model to write an oracle{checked}")
        else:
            # Calls are kept back for second oracles.
            has_room = context.asker.calls_left > len(self.documented)
            written = DocstringOracles(prepared, context.asker, context.job.run) if has_room else None
            self.documented.append((prepared, written))
