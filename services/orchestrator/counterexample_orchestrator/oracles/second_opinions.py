"""Who else must agree before an answer is called wrong, where a model wrote the oracle or the checker."""

from collections.abc import Callable

from counterexample.v1 import report_pb2 as pb
from counterexample_orchestrator.execution.outcomes import Answer, Fault, Outcome
from counterexample_orchestrator.oracles.model_programs import Checker, LoadedProgram
from counterexample_orchestrator.oracles.program_pair import FastOracle
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args, Value


class SecondOpinions:
    def __init__(self, note: Callable[[str], None]) -> None:
        # Seats what is still missing. It is told whether an oracle is needed, and whether a checker is.
        self.request: Callable[[bool, bool], None] = lambda *_: None
        self.has_users_checker = False
        # Why the model did not read the statement, and so could not say whether an answer's order matters.
        self.unread_because = ""
        self.checkers: list[Checker] = []
        self.second_oracle: LoadedProgram | None = None
        # A fast oracle for large inputs, and the second that must agree with it. That is asked for only once.
        self.fast_oracle: FastOracle | None = None
        self.seat_second_deputy: Callable[[], LoadedProgram | None] | None = None
        self._second_deputy: LoadedProgram | None = None
        # The verdict, and why, for a run that ends with no finding and cannot be said to have survived.
        self.undecided: tuple[pb.Verdict.ValueType, str] | None = None
        self._note = note
        # The same, for a member that could not be had. It matters only once an answer needs that member.
        self.missing: tuple[pb.Verdict.ValueType, str] | None = None
        self._noted: set[str] = set()

    def leave_vacant(self, verdict: pb.Verdict.ValueType, reason: str) -> None:
        """A member could not be had, so a wrong answer is only a suspect."""
        self.missing = self.missing or (verdict, reason)

    def allows(self, args: Args, candidate: Value, known: Value) -> bool:
        """Whether the checkers all take it for another right answer."""
        return bool(self.checkers) and all(each.accepts(args, candidate, known) for each in self.checkers)

    def upholds(
        self, spec: Spec, args: Args, expected: Value, actual: Value, is_stated: bool, differ: Callable[..., bool]
    ) -> bool:
        """Whether `actual`, which differs from `expected`, is wrong by every member's account."""
        if any(each.accepts(args, actual, expected) is not False for each in self.checkers):
            return False
        seen = f"{spec.call_text(args)} gave {spec.value_text(actual)}"
        if (
            self.unread_because
            and spec.oracle_is_proposed
            and spec.comparison._replace(any_order=True).same(expected, actual)
        ):
            return self._dismiss("order", seen, "only the order differs, and no model has read whether it matters")
        if self.missing:
            self.undecided = self.undecided or self.missing
            return True  # The judge makes it a suspect.
        if is_stated or not self.second_oracle:
            return self._checkers_accept(args, expected, expected)
        other: Outcome = self.second_oracle.call(args)
        seen += f", and the first oracle {spec.value_text(expected)}"
        if isinstance(other, Fault):
            why = "gives out on it" if other.resource else f"takes the input for illegal ({other})"
            return self._dismiss(str(other.resource), seen, f"the second oracle {why}")
        if not differ(other.value, actual):
            return self._dismiss("outvoted", seen, "the second oracle agrees with the solution")
        if self._agree(args, expected, other, differ):
            return self._checkers_accept(args, expected, expected)
        self.undecided = self.undecided or (
            pb.VERDICT_ORACLE_UNRELIABLE,
            f"the model's two oracles disagree: {seen}, and the second {spec.value_text(other.value)}. "
            "Make the statement clearer, or pass --reference",
        )
        return False

    def backs_fast_oracle(self, spec: Spec, args: Args, expected: Value, differ: Callable[..., bool]) -> bool:
        """Small inputs cannot show what goes wrong only in large ones, so one fast oracle is never enough."""
        if self.seat_second_deputy:
            self._second_deputy, self.seat_second_deputy = self.seat_second_deputy(), None
        other = self._second_deputy and self._second_deputy.call(args)
        if isinstance(other, Answer) and self._agree(args, expected, other, differ):
            return True
        seen = f"{spec.call_text(args)} did not give a fast oracle's {spec.value_text(expected)}"
        return self._dismiss("deputy", seen, "the brute force cannot answer, and no second fast oracle agrees")

    def admits(self, spec: Spec, args: Args) -> bool:
        """Whether the second oracle, too, takes the input for legal. The first may have overlooked a promise."""
        other = self.second_oracle and self.second_oracle.call(args)
        if isinstance(other, Fault) and not other.resource:
            why = f"the second oracle takes the input for illegal ({other})"
            return self._dismiss("illegal", f"{spec.call_text(args)} fails", why)
        return True

    def _agree(self, args: Args, expected: Value, other: Answer, differ: Callable[..., bool]) -> bool:
        return not differ(expected, other.value) or (
            self.allows(args, other.value, expected) and self.allows(args, expected, other.value)
        )

    def _checkers_accept(self, args: Args, candidate: Value, known: Value) -> bool:
        """A checker that rejects even the right answer has not shown the solution's to be wrong."""
        return not self.checkers or self.allows(args, candidate, known)

    def _dismiss(self, topic: str, seen: str, reason: str) -> bool:
        if topic not in self._noted:
            self._noted.add(topic)
            self._note(f"{seen}. Not claimed: {reason}.")
        return False
