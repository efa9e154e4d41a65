"""Counts, times and logs a server's calls."""

import logging
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import grpc

from counterexample.serving import logs, metrics
from counterexample.serving.channels import RUN_KEY
from counterexample.serving.guard import behaviour_of

# Health, reflection, and what each orchestrator asks each sandbox every second.
_UNCOUNTED = ("/grpc.", "/counterexample.v1.SandboxService/DescribeSandbox")
_RUN_ID = re.compile(r"[\w-]{1,40}")
_CALLS = metrics.Counter("grpc_calls", "Calls that have ended.", "method", "code")
_SECONDS = metrics.Timer("grpc_call_seconds", "How long calls lasted, streams included.", "method")

_log = logging.getLogger(__name__)


class Traffic(grpc.ServerInterceptor):
    def __init__(self) -> None:
        self.in_progress = 0
        self._ended_at = 0.0
        self._lock = threading.Lock()
        metrics.gauge("grpc_calls_in_progress", "Calls that have not ended.", lambda: self.in_progress)

    @property
    def quiet_seconds(self) -> float:
        return 0.0 if self.in_progress else time.monotonic() - self._ended_at

    def intercept_service(self, continuation: Callable[..., Any], handler_call_details: grpc.HandlerCallDetails) -> Any:
        handler = continuation(handler_call_details)
        if not handler or handler_call_details.method.startswith(_UNCOUNTED):
            return handler
        method, behaviour = handler_call_details.method.rpartition("/")[2], behaviour_of(handler)
        run_id = str(dict(handler_call_details.invocation_metadata).get(RUN_KEY, ""))

        def once(request: Any, context: grpc.ServicerContext) -> Any:
            with self._counted(method, run_id, context):
                return behaviour(request, context)

        def streaming(request: Any, context: grpc.ServicerContext) -> Iterator[Any]:
            with self._counted(method, run_id, context):
                yield from behaviour(request, context)

        kind = "_".join(
            "stream" if streams else "unary" for streams in (handler.request_streaming, handler.response_streaming)
        )
        return handler._replace(**{kind: streaming if handler.response_streaming else once})

    @contextmanager
    def _counted(self, method: str, run_id: str, context: Any) -> Iterator[None]:
        logs.current_run.set(run_id if _RUN_ID.fullmatch(run_id) else "")
        began, code = time.monotonic(), grpc.StatusCode.OK
        with self._lock:
            self.in_progress += 1
        try:
            yield
        except BaseException:
            code = context.code() or (grpc.StatusCode.UNKNOWN if context.is_active() else grpc.StatusCode.CANCELLED)
            raise
        finally:
            with self._lock:
                self.in_progress, self._ended_at = self.in_progress - 1, time.monotonic()
            seconds = time.monotonic() - began
            _CALLS.add(method, code.name)
            _SECONDS.observe(seconds, method)
            _log.info("call ended", extra=logs.fields(method=method, code=code.name, seconds=round(seconds, 3)))
