"""Telling a client that its submission has finished.

This uses http.client since it must connect to the address that was checked, and since it follows no redirect and
reads no proxy setting.
"""

import base64
import http.client
import json
import logging
import socket
import ssl
from contextlib import closing
from functools import cache

from counterexample.serving.deadlines import Deadline
from counterexample_sandbox.judge0 import fields
from counterexample_sandbox.judge0.destinations import Destinations, Refused, Target
from counterexample_sandbox.judge0.submissions import CallbackState, Submission

_log = logging.getLogger(__name__)


def deliver(submission: Submission, destinations: Destinations, tries: int, seconds: float) -> CallbackState:
    """As in Judge0, any HTTP answer counts as delivered."""
    body = json.dumps(fields.render(submission, fields.DEFAULT, in_base64=True)).encode()
    problem: object = "CALLBACKS_MAX_TRIES is 0"
    for attempt in range(tries):
        try:
            target = destinations.check(submission.options.callback_url or "")
            addresses = destinations.addresses(target)
            _put(target, addresses[attempt % len(addresses)], body, seconds)
            return "delivered"
        except Refused as refusal:
            _log.warning("the callback of %s was refused: %s", submission.token, refusal)
            return "refused"
        except (OSError, http.client.HTTPException) as error:
            problem = error
    _log.warning("the callback of %s failed: %r", submission.token, problem)
    return "failed"


def _put(target: Target, address: str, body: bytes, seconds: float) -> None:
    headers = {"Content-Type": "application/json", "Connection": "close"}
    if target.credentials:
        headers["Authorization"] = f"Basic {base64.b64encode(target.credentials.encode()).decode()}"
    connection = http.client.HTTPConnection(target.host, target.port)
    connection.default_port = 443 if target.is_secure else 80
    connection.sock = socket.create_connection((address, target.port), seconds)
    with closing(connection), Deadline(seconds) as deadline:
        deadline.watch(connection.sock)
        if target.is_secure:
            connection.sock = _tls().wrap_socket(connection.sock, server_hostname=target.host)
        connection.request("PUT", target.path, body, headers)
        connection.getresponse().close()


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
