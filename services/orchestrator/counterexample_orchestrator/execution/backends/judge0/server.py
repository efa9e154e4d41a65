"""A Judge0 server over HTTP. Nothing that it says is trusted to be well formed."""

import base64
import json
import time
from collections.abc import Callable
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

import requests
from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError
from requests.adapters import Retry

from counterexample.errors import NotReady, Unavailable
from counterexample.serving.bounded_requests import BoundedAdapter, TooLarge
from counterexample_orchestrator.execution.backends.batched.conversation import Abandoned

_CONNECT_SECONDS, _ANSWER_SECONDS = 5, 15
_QUEUE_SECONDS = 120
_FIRST_POLL_SECONDS, _LONGEST_POLL_SECONDS = 0.02, 0.5
_LARGEST_REPLY = 64 << 20
_CONNECTIONS = 128
_FIELDS = "token,status,stdout,stderr,message,exit_code,exit_signal,time,wall_time"
# A submission has no effects, so one that is sent twice does no harm. Six tries span about 8 s.
_RETRIES = Retry(
    total=6,
    connect=2,
    read=2,
    redirect=False,
    status_forcelist=(429, 500, 502, 503, 504),
    allowed_methods=None,
    backoff_factor=0.125,
    respect_retry_after_header=False,
    raise_on_status=False,
)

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
    token: str = Field(pattern=r"^[\w-]{1,100}$")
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
        parts = urlsplit(url)
        self.name = f"the Judge0 server at {parts.netloc.rpartition('@')[2]}"
        self._url = url.rstrip("/")
        self._session = requests.Session()
        self._session.headers.update({"Accept": "application/json", **headers})
        self._session.trust_env = parts.hostname not in ("localhost", "127.0.0.1", "::1")  # a proxy cannot reach these
        BoundedAdapter(_LARGEST_REPLY, timeouts=4, pool_maxsize=_CONNECTIONS, max_retries=_RETRIES).mount_on(
            self._session
        )

    def config(self) -> Config:
        return self._read(Config, self._ask("GET", "/config_info"))

    def languages(self) -> list[Language]:
        return self._read(list[Language], self._ask("GET", "/languages"))

    def run(self, fields: dict[str, Any], config: Config, is_wanted: Callable[[], bool]) -> Submission:
        """Returns it once it has finished. Raises Abandoned when it is no longer wanted."""
        waits = config.enable_wait_result and config.disable_implicit_base64_encoding is None
        query = {"base64_encoded": "true", "fields": _FIELDS}
        patience = _QUEUE_SECONDS + config.max_wall_time_limit
        deadline, pause = time.monotonic() + patience, _FIRST_POLL_SECONDS
        encoded = {
            name: base64.b64encode(field).decode() if isinstance(field, bytes) else field
            for name, field in fields.items()
        }
        reply = self._ask(
            "POST",
            "/submissions",
            query | {"wait": str(waits).lower()},
            encoded,
            patience if waits else _ANSWER_SECONDS,
        )
        created = self._read(_Created, reply)
        if created.status and created.status.id > 2:
            return self._read(Submission, reply)
        while time.monotonic() < deadline:
            time.sleep(pause)
            pause = min(1.3 * pause, _LONGEST_POLL_SECONDS)
            if not is_wanted():
                raise Abandoned
            if config.enable_batched_submissions:  # Judge0 caches a single one for a second
                reply = self._ask("GET", "/submissions/batch", query | {"tokens": created.token})
                [submission] = self._read(_Batch, reply).submissions
            else:
                submission = self._read(Submission, self._ask("GET", f"/submissions/{created.token}", query))
            if submission.status.id > 2:
                return submission
        raise Unavailable(f"{self.name} did not finish a submission in {patience:g} s")

    def _ask(
        self,
        method: str,
        path: str,
        query: dict[str, str] | None = None,
        body: object = None,
        seconds: float = _ANSWER_SECONDS,
    ) -> bytes:
        try:
            # No redirects: they would take the token elsewhere.
            response = self._session.request(
                method,
                self._url + path,
                query,
                json=body,
                timeout=(_CONNECT_SECONDS, seconds),
                allow_redirects=False,
            )
        except TooLarge:
            raise Unavailable(f"{self.name} sent an endless reply") from None
        except requests.RequestException as error:
            cause = "did not answer in time" if "timed out" in str(error) else "cannot be reached"
            cause = (
                "has a certificate that cannot be verified"
                if isinstance(error, requests.exceptions.SSLError)
                else cause
            )
            raise Unavailable(f"{self.name} {cause}") from None
        if response.status_code in (401, 403):
            raise NotReady(f"{self.name} refused us ({response.status_code}); check COUNTEREXAMPLE_JUDGE0_TOKEN")
        if response.status_code == 404 and path == "/config_info":
            raise NotReady(f"{self.name} has no /config_info; check the path in COUNTEREXAMPLE_JUDGE0_URL")
        if response.status_code not in (200, 201):
            said = " ".join(response.content[:300].decode(errors="replace").split())
            raise Unavailable(f"{self.name} answered {path} with {response.status_code} {said}".rstrip())
        return response.content

    def _read(self, shape: type[Shape], content: bytes) -> Shape:
        try:
            return TypeAdapter(shape).validate_python(json.loads(content))
        except (ValueError, RecursionError) as error:
            first = error.errors()[0] if isinstance(error, ValidationError) else None
            detail = f"{'.'.join(map(str, first['loc']))}: {first['msg']}" if first else "it is not JSON"
            raise Unavailable(f"{self.name} sent a reply that is not Judge0's ({detail})") from None
