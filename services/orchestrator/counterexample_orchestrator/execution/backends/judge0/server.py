"""A Judge0 server over HTTP. Nothing that it says is trusted to be well formed."""

import base64
import json
import time
from itertools import count
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

import requests
from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError

from counterexample.errors import NotReady, Unavailable
from counterexample.serving.bounded_requests import bounded_session, unanswered
from counterexample.serving.providers import quoted
from counterexample.serving.retrying import CallFailed, Sleep, polls, retried

_CONNECT_SECONDS, _ANSWER_SECONDS = 5, 15
_QUEUE_SECONDS = 120
_LARGEST_REPLY = 64 << 20
_FIELDS = "token,status,stdout,stderr,message,exit_code,exit_signal,time,wall_time"
# A submission has no effects, so one that is sent twice does no harm. The tries span about 8 s.
_TRIES, _TRIES_UNANSWERED, _FIRST_PAUSE_SECONDS = 7, 3, 0.125
_BUSY = (429, 500, 502, 503, 504)

Encoded = Annotated[
    bytes, BeforeValidator(lambda text: base64.b64decode(text) if isinstance(text, str) else text or b"")
]
Positive = Annotated[float, Field(gt=0, lt=2**40)]
Shape = TypeVar("Shape")


class Config(BaseModel):
    max_cpu_time_limit: Positive
    max_wall_time_limit: Positive
    max_memory_limit: Positive
    max_stack_limit: Annotated[float, Field(ge=0, lt=2**40)]
    max_max_processes_and_or_threads: Positive
    max_max_file_size: Positive
    enable_wait_result: bool = False
    enable_batched_submissions: bool = False
    # Only servers after 1.13.1 have this. They make a waiting client wait 2 s at least.
    disable_implicit_base64_encoding: bool | None = None


class Language(BaseModel):
    id: int
    name: str


class _Status(BaseModel):
    id: int = Field(ge=1, le=14)


class _Created(BaseModel):
    token: str = Field(pattern=r"^[\w-]+$", max_length=100)
    status: _Status | None = None


class Submission(BaseModel):
    status: _Status
    stdout: Encoded
    stderr: Encoded = b""
    message: Encoded = b""
    exit_code: int | None = Field(None, ge=0, le=255)
    exit_signal: int | None = Field(None, ge=0, le=127)
    time: float | None = None
    wall_time: float | None = None


class _Batch(BaseModel):
    submissions: list[Submission] = Field(min_length=1, max_length=1)


class Server:
    def __init__(self, url: str, headers: dict[str, str]) -> None:
        self.name = f"the Judge0 server at {urlsplit(url).netloc.rpartition('@')[2]}"
        self._url = url.rstrip("/")
        self._session = bounded_session(url, _LARGEST_REPLY, timeouts=4)
        self._session.headers.update({"Accept": "application/json", **headers})

    def config(self) -> Config:
        return self._read(Config, self._ask("/config_info"))

    def languages(self) -> list[Language]:
        return self._read(list[Language], self._ask("/languages"))

    def run(self, fields: dict[str, Any], config: Config, sleep: Sleep) -> Submission:
        """Returns it once it has finished."""
        waits = config.enable_wait_result and config.disable_implicit_base64_encoding is None
        query = {"base64_encoded": "true", "fields": _FIELDS}
        patience = _QUEUE_SECONDS + config.max_wall_time_limit
        encoded = {
            name: base64.b64encode(field).decode() if isinstance(field, bytes) else field
            for name, field in fields.items()
        }
        seconds = patience if waits else _ANSWER_SECONDS
        reply = self._ask("/submissions", query | {"wait": str(waits).lower()}, encoded, seconds)
        created = self._read(_Created, reply)
        if created.status and created.status.id > 2:
            return self._read(Submission, reply)
        for _ in polls(patience, sleep):
            if config.enable_batched_submissions:  # Judge0 caches a single one for a second
                reply = self._ask("/submissions/batch", query | {"tokens": created.token})
                [submission] = self._read(_Batch, reply).submissions
            else:
                submission = self._read(Submission, self._ask(f"/submissions/{created.token}", query))
            if submission.status.id > 2:
                return submission
        raise Unavailable(f"{self.name} did not finish a submission in {patience:g} s")

    def _ask(
        self, path: str, query: dict[str, str] | None = None, body: object = None, seconds: float = _ANSWER_SECONDS
    ) -> bytes:
        """Posts the body, if there is one. It follows no redirect, which would take the token elsewhere."""
        method, timeout, silences = "POST" if body else "GET", (_CONNECT_SECONDS, seconds), count(1)

        def send() -> bytes:
            try:
                response = self._session.request(
                    method, self._url + path, query, json=body, timeout=timeout, allow_redirects=False
                )
            except requests.RequestException as error:
                failure = unanswered(error, self.name, "COUNTEREXAMPLE_JUDGE0_URL")
                failure.may_pass &= next(silences) < _TRIES_UNANSWERED
                raise failure from None
            if (status := response.status_code) in (401, 403):
                raise NotReady(f"{self.name} refused us ({status}); check COUNTEREXAMPLE_JUDGE0_TOKEN")
            if status == 404 and path == "/config_info":
                raise NotReady(f"{self.name} has no /config_info; check the path in COUNTEREXAMPLE_JUDGE0_URL")
            if status not in (200, 201):
                said = quoted(response.content.decode(errors="replace"))
                raise CallFailed(f"{self.name} answered {path} with {status} {said}".rstrip(), may_pass=status in _BUSY)
            return response.content

        return retried(send, _TRIES, time.sleep, first_pause=_FIRST_PAUSE_SECONDS)

    def _read(self, shape: type[Shape], content: bytes) -> Shape:
        try:
            return TypeAdapter(shape).validate_python(json.loads(content))
        except (ValueError, RecursionError) as error:
            first = error.errors()[0] if isinstance(error, ValidationError) else None
            detail = f"{'.'.join(map(str, first['loc']))}: {first['msg']}" if first else "it is not JSON"
            raise Unavailable(f"{self.name} sent a reply that is not Judge0's ({detail})") from None
