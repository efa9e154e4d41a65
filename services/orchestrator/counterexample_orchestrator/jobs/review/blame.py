"""Which of several changed functions a difference is due to, where one call runs them all."""

from contextlib import suppress

from counterexample.errors import InvalidInput
from counterexample_orchestrator.engine.loop import Claim
from counterexample_orchestrator.jobs.review.changes.outlines import text_of
from counterexample_orchestrator.jobs.review.checkouts import Checkout
from counterexample_orchestrator.jobs.review.comparing.confirm import LIMIT, Failure
from counterexample_orchestrator.jobs.review.jails import CallLimits, NotLoaded
from counterexample_orchestrator.jobs.review.preparing import Prepared


def is_due_to_another(prepared: Prepared, claim: Claim[Failure], old: Checkout, new: Checkout) -> bool:
    """Says whether the call gives the same when only this function, or its changed value, is put back as it was."""
    now, before = prepared.subject.new, prepared.subject.old
    if cause := prepared.subject.cause:
        now, before = cause, old.of(cause.path).version.outline(cause.path).definitions.get(cause.name)
    if not before or now.is_removed or now == before:
        return False
    lines, old_lines = text_of(new.files, now.path).split("\n"), text_of(old.files, before.path).split("\n")
    lines[now.first - 1 : now.last] = old_lines[before.first - 1 : before.last]
    inputs, limits = [*claim.earlier, claim.failure.texts], CallLimits(LIMIT, 2 * LIMIT)
    with (
        new.with_files({**new.files, now.path: "\n".join(lines).encode()}) as reverted,
        suppress(InvalidInput, NotLoaded),
    ):
        with_it, without = (prepared.pair(copy=copy).run(inputs, limits) for copy in (None, reverted.of(now.path)))
        return [call.actual for call in with_it] == [call.actual for call in without]
    return False
