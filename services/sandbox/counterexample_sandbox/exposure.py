"""Which tiers may serve beyond loopback."""

from counterexample.errors import InvalidInput
from counterexample_sandbox.jail.layers import Layers


def check_public(layers: Layers, allow_same_uid: bool) -> None:
    if layers.tier == "limits_only":
        raise InvalidInput("the sandbox can only limit time and memory here, so it serves loopback only")
    if layers.tier == "same_uid" and not allow_same_uid:
        raise InvalidInput("runs would share the server's uid; start it as root, or pass --allow-same-uid")
