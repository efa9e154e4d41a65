"""From a request to the run of whichever job it names."""

from collections.abc import Sequence

from counterexample.errors import InvalidInput
from counterexample.v1.events_pb2 import Event, RunStarted
from counterexample.v1.orchestrator_pb2 import ResumeRunRequest, StartRunRequest
from counterexample.v1.report_pb2 import Report
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.jobs.providers import Providers
from counterexample_orchestrator.runs import watchdog
from counterexample_orchestrator.runs.idempotency import Fingerprint
from counterexample_orchestrator.runs.supervisor import Job, Supervisor


def start(
    request: StartRunRequest,
    supervisor: Supervisor,
    backend: Backend,
    providers: Providers,
    history: Sequence[Event] = (),
    owner: str = "",
    caller: str = "",
    fingerprint: Fingerprint | None = None,
) -> str:
    """`history` is the events of the runs that this one resumes."""
    started, job = prepare(request, backend, providers, history)
    started.resumes.extend(dict.fromkeys(event.run_id for event in history))
    return supervisor.start(started, job, request, owner, caller, fingerprint)


def settle(original: StartRunRequest, asked: ResumeRunRequest, earlier: Report) -> None:
    """Adds to a request what its user now says of the earlier run's suspect."""
    if (asked.suspect_is_legal or asked.requirements) and not original.HasField("attack"):
        raise InvalidInput("only an attack has a suspect to settle; resume this run without --legal or --require")
    if asked.suspect_is_legal and not earlier.HasField("suspect"):
        raise InvalidInput(f"run {earlier.run_id} has no suspect to declare legal")
    if asked.suspect_is_legal:
        original.attack.legal_inputs.add().args.extend(earlier.suspect.finding.call.args)
    if asked.requirements:
        original.attack.requirements.extend(asked.requirements)


@watchdog.reading
def prepare(
    request: StartRunRequest, backend: Backend, providers: Providers, history: Sequence[Event]
) -> tuple[RunStarted, Job]:
    """A job's code is loaded when it is first asked for, so that a command pays only for its own."""
    job: Job
    match request.WhichOneof("job"):
        case "attack":
            from counterexample_orchestrator.jobs.attack import intake as attack

            started, job = attack.prepare(request, backend, providers, history)
        case "repair" | "verify":
            from counterexample_orchestrator.jobs.project import intake as projects

            started, job = projects.prepare(request, backend, providers, history)
        case "interleave":
            from counterexample_orchestrator.jobs.interleave import intake as concurrency

            started, job = concurrency.prepare(request, backend)
        case "review":
            from counterexample_orchestrator.jobs.review import intake as review

            started, job = review.prepare(request, backend, providers, history)
        case _:
            raise InvalidInput("the request names no job")
    return started, job
