"""The web service's settings."""

import re
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Self

from counterexample import settings
from counterexample.errors import InvalidInput

_SHORTEST_TOKEN = 16  # nothing slows down guessing, so it must be too long to guess


def parse_address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text.partition("%")[0])
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def is_loopback(host: str) -> bool:
    address = parse_address(host)
    return address.is_loopback if address else host == "localhost"


@dataclass(frozen=True)
class Config:
    orchestrator: str
    # It listens beyond loopback, or behind a proxy.
    is_public: bool = False
    # Names that it answers to. One that starts with a dot stands for every name that ends so.
    hosts: tuple[str, ...] = ()
    proxies: tuple[IPv4Network | IPv6Network, ...] = ()
    lab_token: str = ""
    trusts_local_code: bool = False
    heartbeat_seconds: float = 10

    @classmethod
    def from_settings(cls, orchestrator: str, listens_on_loopback: bool, trusts_local_code: bool) -> Self:
        """Raises InvalidInput."""
        hosts, token = tuple(host.removeprefix("*") for host in settings.web_hosts()), settings.lab_token()
        for host in hosts:
            if not re.fullmatch(r"(?:\.?[a-z0-9_-]+)(?:\.[a-z0-9_-]+)*", host):
                raise InvalidInput(
                    f"COUNTEREXAMPLE_WEB_HOSTS takes names such as app.example.com, with no port; not {host[:80]!r}"
                )
        try:
            proxies = tuple(ip_network(proxy, strict=False) for proxy in settings.trusted_proxies())
        except ValueError as error:
            raise InvalidInput(f"COUNTEREXAMPLE_TRUSTED_PROXIES: {error}") from None
        if 0 < len(token) < _SHORTEST_TOKEN:
            raise InvalidInput(f"COUNTEREXAMPLE_LAB_TOKEN needs at least {_SHORTEST_TOKEN} characters")
        is_public = bool(hosts or proxies) or not listens_on_loopback
        return cls(orchestrator, is_public, hosts, proxies, token, trusts_local_code)
