"""`python -m counterexample_sandbox --listen ADDRESS`: the sandbox's gRPC service."""

from counterexample.errors import InvalidInput
from counterexample.serving.lifecycle import Lifecycle
from counterexample_sandbox.exposure import check_public
from counterexample_sandbox.jail.client import Jail, JailError


def main() -> None:
    with Lifecycle("sandbox", switches={"allow-same-uid": "serve beyond loopback though not started as root"}) as life:
        jail = Jail()  # first, so that the launcher starts while gRPC loads
        life.on_stop(jail.close)

        from counterexample.serving.server import start_server
        from counterexample.serving.traffic import Traffic
        from counterexample.v1 import sandbox_pb2, sandbox_pb2_grpc
        from counterexample_sandbox.servicer import SandboxServicer

        try:
            life.log.info("isolation tier: %s", jail.layers.tier)
            if life.is_public:
                check_public(jail.layers, life.flags.allow_same_uid)
        except (InvalidInput, JailError) as error:
            life.fail(str(error), misconfigured=isinstance(error, InvalidInput))
        traffic = Traffic()
        servicer = SandboxServicer(jail, lambda: traffic.in_progress, lambda: life.is_stopping)
        start_server(
            life,
            sandbox_pb2.DESCRIPTOR,
            lambda server: sandbox_pb2_grpc.add_SandboxServiceServicer_to_server(servicer, server),
            hindrance=servicer.hindrance,
            traffic=traffic,
        )
        life.wait()


if __name__ == "__main__":
    main()
