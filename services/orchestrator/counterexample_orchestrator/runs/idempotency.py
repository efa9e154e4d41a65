"""A request that is repeated with its key is the same run."""

from hashlib import sha256
from typing import NamedTuple

from sqlalchemy import Connection, select

from counterexample.errors import InvalidInput
from counterexample.v1.orchestrator_pb2 import ResumeRunRequest, StartRunRequest
from counterexample_orchestrator.runs.schema import requests

_LONGEST_KEY = 200


class Fingerprint(NamedTuple):
    idempotency_key: str  # with its owner, so that no one can reach another's run by guessing it
    digest: str


class AlreadyStarted(Exception):
    def __init__(self, run_id: str) -> None:
        self.run_id = run_id


def take_fingerprint(request: StartRunRequest | ResumeRunRequest, owner: str) -> Fingerprint | None:
    """Removes the key from the request, which may be stored and sent again as a new one."""
    key, request.idempotency_key = request.idempotency_key, ""
    if len(key) > _LONGEST_KEY:
        raise InvalidInput(f"an idempotency key may have at most {_LONGEST_KEY} characters")
    if not key:
        return None
    content = request.SerializeToString(deterministic=True)
    return Fingerprint(sha256(f"{owner}\0{key}".encode()).hexdigest(), sha256(content).hexdigest())


def check_is_new(connection: Connection, fingerprint: Fingerprint | None) -> None:
    """Raises AlreadyStarted."""
    if not fingerprint:
        return
    query = select(requests.c.run_id, requests.c.digest).filter_by(idempotency_key=fingerprint.idempotency_key)
    if earlier := connection.execute(query).first():
        if earlier.digest != fingerprint.digest:
            raise InvalidInput(f"this idempotency key started run {earlier.run_id} with another request; use a new key")
        raise AlreadyStarted(earlier.run_id)
