"""The shape of a deployment. It is remembered, so that a later `up` names only what is to change."""

import re
from dataclasses import dataclass

from counterexample.errors import InvalidInput

MANAGED, NO_DATABASE = "managed", "none"
MOST_REPLICAS = 32
_NAME = re.compile(r"[a-z](?:[a-z0-9-]{0,28}[a-z0-9])?")  # an endpoint's name adds up to 26 characters
_PRESET = re.compile(r"([1-9]\d{0,2})vcpu-([1-9]\d{0,3})gb")


@dataclass(frozen=True)
class Choices:
    sandbox_only: bool = False
    orchestrators: int = 1
    sandboxes: int = 1
    web: bool = False
    platform: str = "cpu-d3"
    preset: str = "2vcpu-8gb"
    sandbox_preset: str = "2vcpu-8gb"
    allow_same_uid: bool = False
    # Ids of what is to be adopted. Empty: find or make one.
    registry: str = ""
    subnet: str = ""
    # MANAGED, NO_DATABASE or a cluster's id. Empty: managed, or none for the sandbox alone.
    database: str = ""
    # The PEM text that the database's certificate is checked against.
    database_ca: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"cpu-[a-z0-9]{1,20}", self.platform):
            raise InvalidInput(f"--platform takes a CPU platform such as cpu-d3, not {self.platform[:40]!r}")
        size(self.preset)
        size(self.sandbox_preset)
        if self.database == NO_DATABASE and not self.sandbox_only:
            raise InvalidInput(
                "an endpoint's disk is erased when it stops, so only --sandbox-only can have no database"
            )
        if self.web and self.sandbox_only:
            raise InvalidInput("the web page needs an orchestrator; pass --no-web, or leave out --sandbox-only")

    @property
    def chosen_database(self) -> str:
        return self.database or (NO_DATABASE if self.sandbox_only else MANAGED)


def size(preset: str) -> tuple[int, int]:
    """Its vCPUs and GiB of memory."""
    if not (found := _PRESET.fullmatch(preset)):
        raise InvalidInput(f"a preset must be a CPU preset such as 4vcpu-16gb, not {preset[:40]!r}")
    return int(found[1]), int(found[2])


def checked_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InvalidInput(
            f"--name takes up to 30 lower-case letters, digits and hyphens, starting with a letter; not {name[:40]!r}"
        )
    return name
