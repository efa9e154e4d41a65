"""The service, through contree-client. Each method asks once, and raises Failure for whatever goes wrong."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

import requests
from contree_client.exceptions import APIConnectionError, APIStatusError
from contree_client.models import ClosableStreamRepr, ContreeModel, FileSpec, InstanceNetworking, StreamRepr
from contree_client.requests import ContreeClient
from pydantic import BaseModel, ValidationError
from urllib3.exceptions import ConnectTimeoutError

from counterexample.errors import Unavailable
from counterexample.serving import providers
from counterexample.serving.bounded_requests import BoundedAdapter, TooLarge
from counterexample_orchestrator.execution.backends.contree import replies
from counterexample_orchestrator.execution.backends.contree.terms import Terms, key_setting

LARGEST_OUTPUT = 10 << 20

_FOLDER = "/counterexample"
_ANSWER_SECONDS = 30
_LARGEST_REPLY = 64 << 20
_CONNECTIONS = 64
_BUSY = (408, 425, 429)

Shape = TypeVar("Shape", bound=BaseModel)


class Start(NamedTuple):
    image: str
    command: str  # for a shell
    timeout: int
    stdin: bytes
    files: dict[str, str]  # the uuid of each upload, by its name in the working folder


class Failure(Unavailable):
    def __init__(
        self,
        message: str,
        *,
        status: int = 0,
        is_refusal: bool = False,
        may_pass: bool = False,
        retry_after: int | None = None,
    ) -> None:
        super().__init__(message)
        self.http_status = status
        self.is_refusal = is_refusal  # the request surely had no effect
        self.may_pass = may_pass
        self.retry_after = retry_after


class Service:
    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.name = f"the Contree server at {terms.endpoint.place}"
        self._client = self._connect(self._session())

    def limits(self) -> replies.Limits:
        return self._read(replies.Identity, self._client.whoami).limits or replies.Limits()

    def upload(self, content: bytes) -> str:
        """What the service already has, by its digest, is not sent again."""
        return self._read(replies.Created, lambda: self._client.ensure_file(content)).uuid

    def start(self, start: Start) -> replies.Started:
        stdin = StreamRepr.from_bytes(start.stdin)
        # On a connection of its own: losing an idle one would look like a start whose outcome is unknown.
        with self._session() as session:
            return self._read(
                replies.Started,
                lambda: self._connect(session).spawn_instance(
                    start.command,
                    start.image,
                    shell=True,
                    disposable=True,
                    networking=InstanceNetworking(enabled=False),
                    cwd=_FOLDER,
                    timeout=start.timeout,
                    truncate_output_at=LARGEST_OUTPUT,
                    stdin=ClosableStreamRepr(value=stdin.value, encoding=stdin.encoding),
                    files={f"{_FOLDER}/{name}": FileSpec(uuid=uuid, mode="0644") for name, uuid in start.files.items()},
                ),
            )

    def operation(self, uuid: str) -> replies.Operation:
        return self._read(replies.Operation, lambda: self._client.get_operation_status(uuid))

    def cancel(self, uuid: str) -> None:
        with self._as_failure():
            self._client.cancel_operation(uuid)

    def quote(self, said: object) -> str:
        """The service's words, fit for a message."""
        words = providers.without_keys(str(said), self.terms.key).split()
        return "".join(filter(str.isprintable, " ".join(words)[:300]))

    def _session(self) -> requests.Session:
        session = requests.Session()
        session.trust_env = not self.terms.endpoint.is_loopback  # a proxy cannot reach loopback
        session.auth = lambda request: request  # or ~/.netrc would replace the key
        BoundedAdapter(_LARGEST_REPLY, timeouts=4, pool_maxsize=_CONNECTIONS).mount_on(session)
        return session

    def _connect(self, session: requests.Session) -> ContreeClient:
        return ContreeClient(
            self.terms.key or "none",
            base_url=self.terms.endpoint.url,
            project=self.terms.project or None,
            timeout=_ANSWER_SECONDS,
            retry=None,  # every start must pass the ledger
            requests_session=session,
        )

    def _read(self, shape: type[Shape], ask: Callable[[], ContreeModel]) -> Shape:
        with self._as_failure():
            return shape.model_validate(ask().to_dict())

    @contextmanager
    def _as_failure(self) -> Iterator[None]:
        try:
            yield
        except APIStatusError as error:
            raise self._from_status(error) from None
        except APIConnectionError as error:
            raise self._from_connection(error) from None
        except ValidationError as error:
            field = self.quote(".".join(map(str, error.errors()[0]["loc"])))
            raise Failure(f"{self.name} sent a reply that is not Contree's (in {field})") from None
        # The client's parser lets these out.
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError, OSError):
            raise Failure(f"{self.name} sent a reply that is not Contree's") from None

    def _from_status(self, error: APIStatusError) -> Failure:
        status = error.status
        message = f"{self.name} answered {status} {self.quote(error.error)}".rstrip()
        if status in (401, 403):
            message += f"; check {key_setting(self.terms.endpoint)} and NEBIUS_PROJECT_ID"
        return Failure(
            message,
            status=status,
            is_refusal=status < 500 or status == 503,
            may_pass=status >= 500 or status in _BUSY,
            retry_after=error.retry_after,
        )

    def _from_connection(self, error: APIConnectionError) -> Failure:
        cause = error.__cause__
        if isinstance(cause, TooLarge):
            return Failure(f"{self.name} sent an endless reply")
        if isinstance(cause, requests.exceptions.SSLError):
            return Failure(f"{self.name} gave no secure connection; check its certificate", may_pass=True)
        # urllib3 files a refused connection and an unknown host under this too.
        if cause and cause.args and isinstance(getattr(cause.args[0], "reason", None), ConnectTimeoutError):
            message = f"{self.name} cannot be reached; check COUNTEREXAMPLE_CONTREE_URL"
            return Failure(message, is_refusal=True, may_pass=True)
        what = "did not answer in time" if error.timed_out else "broke the connection"
        return Failure(f"{self.name} {what}", may_pass=True)
