"""`python -m counterexample_sandbox --listen ADDRESS`: the sandbox's gRPC service."""

from counterexample.serving.lifecycle import Lifecycle
from counterexample_sandbox.jail.client import Jail, JailError


def main() -> None:
    with Lifecycle("sandbox") as life:
        jail = Jail()  # first, so that the launcher starts while gRPC loads
        life.on_stop(jail.close)

        from counterexample.serving.server import start_server
        from counterexample.v1 import sandbox_pb2, sandbox_pb2_grpc
        from counterexample_sandbox.servicer import SandboxServicer

        try:
            life.log.info("isolation tier: %s", jail.layers.tier)
        except JailError as error:
            life.fail(str(error))
        servicer = SandboxServicer(jail)
        start_server(
            life,
            sandbox_pb2.DESCRIPTOR,
            lambda server: sandbox_pb2_grpc.add_SandboxServiceServicer_to_server(servicer, server),
        )
        life.wait()


if __name__ == "__main__":
    main()
