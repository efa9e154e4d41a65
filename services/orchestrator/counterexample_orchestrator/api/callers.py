"""From a call's metadata to who it is made for, and how often they may start a run."""

from ipaddress import IPv6Address, ip_address, ip_network

import grpc

from counterexample import settings
from counterexample.errors import InvalidInput, NotAllowed
from counterexample.serving.channels import ADDRESS_KEY, OWNER_KEY
from counterexample_orchestrator.runs.identity import Identity
from counterexample_orchestrator.runs.rate_limits import parse_rates

_USUAL_RATES = "10/minute, 60/hour"
_LONGEST_OWNER = 100
_IPV6_PREFIX = 64  # one household or machine has all of these


class Callers:
    def __init__(self) -> None:
        """Raises InvalidInput for a bad setting."""
        self.rates = parse_rates(settings.rate_limit() or _USUAL_RATES, "COUNTEREXAMPLE_RATE_LIMIT")
        self._limits_loopback = bool(settings.rate_limit())

    def identify(self, context: grpc.ServicerContext) -> Identity:
        """Whoever has got this far has the operator's rights, so what the metadata says can only narrow them."""
        metadata = {key: str(value) for key, value in context.invocation_metadata()}
        owner = metadata.get(OWNER_KEY, "")
        if OWNER_KEY in metadata and not 0 < len(owner) <= _LONGEST_OWNER:
            raise InvalidInput(f"{OWNER_KEY} takes 1 to {_LONGEST_OWNER} characters")
        return Identity(owner, self._meter(metadata[ADDRESS_KEY]) if ADDRESS_KEY in metadata else "")

    def require_operator(self, context: grpc.ServicerContext) -> None:
        if self.identify(context).owner:
            raise NotAllowed("only the operator may ask for this")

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
