"""A conversation made of submissions, each a new process that is first given the first exchange again."""

import threading
from collections.abc import Sequence
from itertools import accumulate, takewhile
from queue import Empty, SimpleQueue

from counterexample.errors import Unavailable
from counterexample.v1 import sandbox_pb2 as pb
from counterexample_orchestrator.execution.judge0 import batches
from counterexample_orchestrator.execution.judge0.batches import Outcome, Trouble
from counterexample_orchestrator.execution.judge0.server import Abandoned, Config, Server

_BATCH_BYTES = 8 << 20
_TRIES = 3
_BACKOFF_SECONDS = 0.25
_PATIENCE_SECONDS = 0.1


class Judge0Conversation:
    def __init__(self, server: Server, config: Config, language_id: int, program: pb.Program) -> None:
        self._server = server
        self._config = config
        self._language_id = language_id
        self._program = program
        self._prelude = pb.Exchange()
        self._exchanges = SimpleQueue[pb.Exchange | None]()
        self._responses = SimpleQueue[pb.ConverseResponse | Exception]()
        self._closed = threading.Event()
        threading.Thread(target=self._serve, daemon=True).start()

    def send(self, exchange: pb.Exchange) -> None:
        self._exchanges.put(exchange)

    def receive(self) -> pb.ConverseResponse:
        try:
            response = self._responses.get(timeout=_PATIENCE_SECONDS)
        except Empty:
            return pb.ConverseResponse()
        if isinstance(response, Exception):
            raise response
        return response

    def close(self) -> None:
        self._closed.set()
        self._exchanges.put(None)

    def _serve(self) -> None:
        try:
            exchanges = iter(self._exchanges.get, None)
            first = next(exchanges, None)
            if first is None or not self._carry_out(first):
                return
            self._prelude = first
            for exchange in exchanges:
                if not self._carry_out(exchange):
                    return
        except Exception as error:
            self._responses.put(error)

    def _carry_out(self, exchange: pb.Exchange) -> bool:
        """Returns whether the program is still alive."""
        waiting = list(exchange.requests)
        size = after_this = len(waiting)
        while waiting:
            fitting = sum(1 for _ in takewhile(_BATCH_BYTES.__ge__, accumulate(map(len, waiting[:size]))))
            batch = waiting[: max(1, fitting)]
            replies, ending, stderr, is_exact = self._submit(exchange, batch)
            if ending and not replies and (is_exact or len(batch) == 1):
                self._responses.put(pb.ConverseResponse(ending=ending, stderr=stderr))
                return False
            self._responses.put(pb.ConverseResponse(replies=replies))
            del waiting[: len(replies)]
            # A batch that dies is split: the request in progress goes alone, and what follows in halves.
            size, after_this = (
                (1, max(1, len(batch) // 2)) if ending else (after_this, 2 * min(after_this, len(waiting)))
            )
        return True

    def _submit(self, exchange: pb.Exchange, batch: Sequence[bytes]) -> Outcome:
        """Without the prelude's replies."""
        fields = batches.fields(self._program, self._prelude, exchange, batch, self._config)
        fields["language_id"], skipped = self._language_id, len(self._prelude.requests)
        for attempt in range(_TRIES):
            if self._closed.wait(attempt * _BACKOFF_SECONDS):
                raise Abandoned
            try:
                outcome = batches.read(self._server.run(fields, self._config, lambda: not self._closed.is_set()))
                _check(outcome, skipped, len(batch))
                return outcome._replace(replies=outcome.replies[skipped:])
            except Trouble as trouble:
                problem = str(trouble)
        raise Unavailable(f"{self._server.name} {problem}")


def _check(outcome: Outcome, skipped: int, asked: int) -> None:
    answered = len(outcome.replies) - skipped
    if answered > asked or (answered <= 0 and not outcome.ending):
        raise Trouble("returned output that we did not print")
    if answered < 0 and outcome.is_exact:
        raise Trouble("could not load the program again")
    # The supervisor would have stopped a call that used its whole limit. So this one never got it.
    if asked == 1 and not outcome.is_exact and outcome.ending and outcome.ending.reason == pb.END_REASON_CPU_LIMIT:
        raise Trouble("ran out of time before one call had its whole time limit; it may be overloaded")
