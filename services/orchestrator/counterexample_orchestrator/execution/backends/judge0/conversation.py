"""A conversation made of submissions."""

import threading

from counterexample.v1 import sandbox_pb2 as pb
from counterexample_orchestrator.execution.backends.batched.conversation import BatchedConversation
from counterexample_orchestrator.execution.backends.batched.job import Batch
from counterexample_orchestrator.execution.backends.batched.output import Outcome
from counterexample_orchestrator.execution.backends.judge0 import batches
from counterexample_orchestrator.execution.backends.judge0.server import Config, Server


class Judge0Conversation(BatchedConversation):
    def __init__(self, server: Server, config: Config, language_id: int, program: pb.Program) -> None:
        def submit(batch: Batch, closed: threading.Event) -> Outcome:
            fields = batches.fields(*batch, config) | {"language_id": language_id}
            return batches.read(server.run(fields, config, lambda: not closed.is_set()))

        super().__init__(program, server.name, submit)
