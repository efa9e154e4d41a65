"""From a call's metadata to who it is made for, and how often they may start a run."""

from ipaddress import IPv6Address, ip_address, ip_network

import grpc

from counterexample import settings
from counterexample.errors import InvalidInput, NotAllowed, NotReady
from counterexample.serving.channels import ADDRESS_KEY, OWNER_KEY
from counterexample.serving.guard import presents
from counterexample.v1.orchestrator_pb2 import Token
from counterexample_orchestrator.runs.identity import Identity, token_owner
from counterexample_orchestrator.runs.rate_limits import Rate, parse_rates
from counterexample_orchestrator.runs.tokens import PREFIX, Tokens

_USUAL_RATES = "10/minute, 60/hour"
_LONGEST_OWNER = 100
_IPV6_PREFIX = 64  # one household or machine has all of these
_BEARER = "Bearer "


class Callers:
    def __init__(self, tokens: Tokens | None = None) -> None:
        """Raises InvalidInput for a bad setting."""
        self.rates = parse_rates(settings.rate_limit() or _USUAL_RATES, "COUNTEREXAMPLE_RATE_LIMIT")
        self._limits_loopback = bool(settings.rate_limit())
        self._own_token = settings.token()
        self._tokens = tokens

    def api_token(self, authorization: str) -> Token | None:
        """Returns None for the operator, which is everyone on a server with no token of its own.

        Raises Unauthenticated.
        """
        secret = authorization.removeprefix(_BEARER) if authorization.startswith(_BEARER) else ""
        is_operator = presents(authorization, self._own_token) if self._own_token else not secret.startswith(PREFIX)
        return None if is_operator or not self._tokens else self._tokens.authenticate(secret)

    def identify(self, context: grpc.ServicerContext) -> Identity:
        """What a gateway's metadata says can only narrow the operator's rights."""
        metadata = {key: str(value) for key, value in context.invocation_metadata()}
        if token := self.api_token(metadata.get("authorization", "")):
            if OWNER_KEY in metadata or ADDRESS_KEY in metadata:
                raise NotAllowed("an API token cannot call on behalf of others; a gateway needs the server's own token")
            return Identity(token_owner(token.id), token_owner(token.id), token)
        owner = metadata.get(OWNER_KEY, "")
        if OWNER_KEY in metadata and not 0 < len(owner) <= _LONGEST_OWNER:
            raise InvalidInput(f"{OWNER_KEY} takes 1 to {_LONGEST_OWNER} characters")
        return Identity(owner, self._meter(metadata[ADDRESS_KEY]) if ADDRESS_KEY in metadata else "")

    def rates_of(self, identity: Identity) -> list[Rate]:
        if identity.token:
            return parse_rates(identity.token.rate_limit, "a token's rate limit")
        return self.rates if identity.meter else []

    def require_operator(self, context: grpc.ServicerContext) -> None:
        if self.identify(context).owner:
            raise NotAllowed("only the operator may ask for this")

    def require_own_token(self) -> None:
        if not self._own_token:
            raise NotReady(
                "this server asks for no token, so a new one would keep nobody out; "
                "start the server with COUNTEREXAMPLE_TOKEN set to a long secret, and set the same here"
            )

    def _meter(self, text: str) -> str:
        try:
            address = ip_address(text.partition("%")[0])
        except ValueError:
            raise InvalidInput(f"{ADDRESS_KEY} takes an IP address, not {text[:60]!r}") from None
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        if address.is_loopback and not self._limits_loopback:
            return ""
        return f"address:{ip_network((address, _IPV6_PREFIX), strict=False) if address.version == 6 else address}"
