"""Our errors as gRPC statuses, and back."""

from collections.abc import Iterator
from contextlib import contextmanager

import grpc

from counterexample.errors import CounterexampleError, NeedsConsent, RateLimited, Unavailable

_DETAILS_LENGTH = 1500  # details travel in a header, and clients drop large ones
_RETRY_AFTER = "retry-after"


@contextmanager
def as_status(context: grpc.ServicerContext, *faults: type[Exception]) -> Iterator[None]:
    """For servicers. `faults` are the service's own failures, which a client may retry."""
    try:
        yield
    except CounterexampleError as error:
        if isinstance(error, NeedsConsent):
            context.set_trailing_metadata((NeedsConsent.metadata,))
        if isinstance(error, RateLimited):
            context.set_trailing_metadata(((_RETRY_AFTER, str(error.retry_after)),))
        details = str(error).encode(errors="replace").decode()[:_DETAILS_LENGTH]
        context.abort(grpc.StatusCode[error.status], details)
    except faults as error:
        context.abort(grpc.StatusCode.UNAVAILABLE, str(error)[:_DETAILS_LENGTH])


@contextmanager
def as_error(peer: str) -> Iterator[None]:
    """For clients. `peer` names the service in the message when it cannot be reached."""
    try:
        yield
    except grpc.RpcError as error:
        trailers = {key: str(value) for key, value in error.trailing_metadata() or ()}  # type: ignore[attr-defined]
        if NeedsConsent.metadata in trailers.items():
            raise NeedsConsent(error.details()) from None
        if error.code().name == RateLimited.status and trailers.get(_RETRY_AFTER, "").isdecimal():
            raise RateLimited(error.details() or "", int(trailers[_RETRY_AFTER])) from None
        for kind in CounterexampleError.__subclasses__():
            if kind.status == error.code().name and kind is not Unavailable:
                raise kind(error.details()) from None
        raise Unavailable(f"{peer} is unavailable: {error.details()}") from None
