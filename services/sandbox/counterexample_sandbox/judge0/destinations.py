"""Where a callback may go. The check is on the resolved address, and that very address is then used."""

import socket
from collections.abc import Callable, Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from typing import Literal, NamedTuple
from urllib.parse import quote, unquote, urlsplit

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_REMEDY = "the server's COUNTEREXAMPLE_CALLBACK_ALLOW does not allow"

Resolver = Callable[[str], list[str]]


class Refused(Exception):
    pass


class Target(NamedTuple):
    is_secure: bool
    host: str
    port: int
    path: str
    credentials: str | None


def system_resolver(host: str) -> list[str]:
    return [str(address[0]) for *_, address in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


class Destinations:
    def __init__(
        self, allowed: Sequence[Literal["public"] | IPv4Network | IPv6Network], resolve: Resolver = system_resolver
    ) -> None:
        self._allowed = allowed
        self._resolve = resolve

    def check(self, url: str) -> Target:
        """Refuses what can be refused without asking a name server."""
        target = _parse(url)
        try:
            literal = ip_address("127.0.0.1" if target.host == "localhost" else target.host)
        except ValueError:
            return target
        if not self._allows(literal):
            raise Refused(f"{_REMEDY} {literal}")
        return target

    def addresses(self, target: Target) -> list[str]:
        """Raises OSError if the name does not resolve."""
        resolved = self._resolve(target.host)
        if allowed := [address for address in resolved if self._allows(ip_address(address))]:
            return allowed
        raise Refused(f"{_REMEDY} {', '.join(resolved)}")

    def _allows(self, address: IPv4Address | IPv6Address) -> bool:
        if isinstance(address, IPv6Address):
            inner = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
            address = address.ipv4_mapped or address.sixtofour or inner or address
        is_public = (
            address.is_global and not address.is_multicast and (address.version == 4 or address in _GLOBAL_UNICAST)
        )
        return any(is_public if network == "public" else address in network for network in self._allowed)


def _parse(url: str) -> Target:
    try:
        parts = urlsplit(url.strip())
        host = (parts.hostname or "").encode("idna").decode()
        port = parts.port or (443 if parts.scheme == "https" else 80)
        if parts.scheme not in ("http", "https") or not host or not host.isprintable() or " " in host:
            raise ValueError
    except ValueError:
        raise Refused("must be an http or https URL") from None
    path = quote(f"{parts.path or '/'}{parts.query and '?'}{parts.query}", safe="%/?:@!$&'()*+,;=[]~")
    credentials = None if parts.username is None else unquote(f"{parts.username}:{parts.password or ''}")
    return Target(parts.scheme == "https", host, port, path, credentials)
