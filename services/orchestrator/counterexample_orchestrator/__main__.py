"""`python -m counterexample_orchestrator --listen ADDRESS --sandbox ADDRESS`: the orchestrator's gRPC service."""

import gc
import sys

from counterexample.errors import InvalidInput, Unavailable
from counterexample.serving.lifecycle import Lifecycle


def main() -> None:
    # A search makes its next batch while gRPC's threads send the last, and by default they wait 5 ms for each turn.
    sys.setswitchinterval(0.0005)
    gc.set_threshold(20_000)  # inputs are many small containers, and make no cycles
    with Lifecycle(
        "orchestrator", {"research": "the research service's address"}, sandbox="the sandbox's address"
    ) as life:
        from counterexample.serving.database import open_database
        from counterexample.serving.server import start_server
        from counterexample.v1 import orchestrator_pb2, orchestrator_pb2_grpc
        from counterexample_orchestrator.api.servicer import OrchestratorServicer
        from counterexample_orchestrator.attack.outside import Outside
        from counterexample_orchestrator.execution.choice import chosen_backend
        from counterexample_orchestrator.runs.schema import FORMAT
        from counterexample_orchestrator.runs.store import Store
        from counterexample_orchestrator.runs.supervisor import Supervisor

        try:
            backend, supervisor = chosen_backend(life.flags.sandbox), Supervisor(Store(open_database(FORMAT)))
            servicer = OrchestratorServicer(supervisor, backend, Outside(life.flags.research))
        except (InvalidInput, Unavailable) as error:
            life.fail(str(error), misconfigured=isinstance(error, InvalidInput))
        start_server(
            life,
            orchestrator_pb2.DESCRIPTOR,
            lambda server: orchestrator_pb2_grpc.add_OrchestratorServiceServicer_to_server(servicer, server),
        )
        life.on_stop(supervisor.stop)  # before the server stops, so that clients hear how their runs ended
        life.wait()


if __name__ == "__main__":
    main()
