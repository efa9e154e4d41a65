"""`python -m counterexample_research --listen ADDRESS`: the research gRPC service."""

from counterexample import settings
from counterexample.errors import InvalidInput
from counterexample.serving.lifecycle import Lifecycle
from counterexample_research.account import configured_account


def main() -> None:
    with Lifecycle("research") as life:
        try:
            account = configured_account()
        except InvalidInput as error:
            life.fail(str(error), misconfigured=True)

        from counterexample.serving.server import start_server
        from counterexample.v1 import research_pb2, research_pb2_grpc
        from counterexample_research.cache import Cache
        from counterexample_research.servicer import ResearchServicer

        servicer = ResearchServicer(account, Cache(settings.home() / "research", account.endpoint.url))
        start_server(
            life,
            research_pb2.DESCRIPTOR,
            lambda server: research_pb2_grpc.add_ResearchServiceServicer_to_server(servicer, server),
        )
        life.wait()


if __name__ == "__main__":
    main()
