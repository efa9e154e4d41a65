"""`python -m counterexample_orchestrator --listen ADDRESS --sandbox ADDRESS`: the orchestrator's gRPC service."""

from counterexample.errors import Unavailable
from counterexample.serving.lifecycle import Lifecycle


def main() -> None:
    with Lifecycle("orchestrator", sandbox="the sandbox's address") as life:
        from counterexample.serving.server import start_server
        from counterexample.v1 import orchestrator_pb2, orchestrator_pb2_grpc
        from counterexample_orchestrator.api.servicer import OrchestratorServicer
        from counterexample_orchestrator.execution.sandbox_backend import SandboxBackend
        from counterexample_orchestrator.runs.database import open_database
        from counterexample_orchestrator.runs.store import Store
        from counterexample_orchestrator.runs.supervisor import Supervisor

        try:
            supervisor = Supervisor(Store(open_database()))
        except Unavailable as error:
            life.fail(str(error))
        servicer = OrchestratorServicer(supervisor, SandboxBackend(life.flags.sandbox))
        start_server(
            life,
            orchestrator_pb2.DESCRIPTOR,
            lambda server: orchestrator_pb2_grpc.add_OrchestratorServiceServicer_to_server(servicer, server),
        )
        life.on_stop(supervisor.stop)  # before the server stops, so that clients hear how their runs ended
        life.wait()


if __name__ == "__main__":
    main()
