"""Two programs that a model writes apart for one task. An answer is called wrong only where both agree."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

from counterexample.v1.events_pb2 import Event
from counterexample.v1.models_pb2 import Prompt, Proposal
from counterexample_orchestrator.models.steps import Step

if TYPE_CHECKING:  # It loads pydantic.
    from counterexample_orchestrator.models.asking import Asker, Dialogue


class Program(Protocol):
    @property
    def source(self) -> str: ...


P = TypeVar("P", bound=Program)


@dataclass
class OraclePair(Generic[P]):
    """Neither is paid for before it is asked for, and the second is needed only once there is something to confirm."""

    asker: "Asker"
    problem: str
    steps: tuple[Step, Step]
    # It is told whether it is for the second. Two calls with one prompt would tend to make one mistake.
    prompt: Callable[[bool], Prompt]
    record: Callable[[Event], None]
    # This follows the step's name in the report, where a run has several pairs.
    label: str = ""
    _begun: dict[bool, "Dialogue"] = field(default_factory=dict)

    def begin(self, *, second: bool = False) -> None:
        """Sends the question and returns at once, so that other work goes on while the model writes."""
        if second not in self._begun:
            self._begun[second] = self.asker.open(self.steps[second], self.problem, self.prompt(second))

    def write(self, vet: Callable[[str, str], P], *, second: bool = False) -> P:
        """`vet` gets each reply with the step's name, and raises Flawed to have it corrected. Raises NoAnswer."""
        self.begin(second=second)
        name = self.steps[second].name
        program = self._begun.pop(second).conclude(lambda reply: vet(reply, name))
        self.record(accepted(name + self.label, program))
        return program


def accepted(step: str, program: Program) -> Event:
    return Event(accepted=Proposal(step=step, source=program.source.encode(errors="replace").decode()))
