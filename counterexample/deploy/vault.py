"""Secrets in MysteryBox. A changed secret gets a new version, and each endpoint names the one that it uses."""

from collections.abc import Mapping
from typing import NamedTuple

from nebius.api.nebius.common.v1 import ResourceMetadata
from nebius.api.nebius.mysterybox import v1 as api

from counterexample.deploy.cloud import Cloud
from counterexample.deploy.steps import UNKNOWN, Action, Journal, Step
from counterexample.errors import InvalidInput


class Version(NamedTuple):
    secret_id: str
    version_id: str


class Vault:
    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud
        self._secrets = api.SecretServiceClient(cloud.sdk)

    def ours(self) -> list[api.Secret]:
        return self._cloud.ours(self._all())

    def read(self, name: str) -> dict[str, str] | None:
        secret = self._find(name)
        return self._payload(secret.metadata.id)[1] if secret else None

    def write(self, journal: Journal, name: str, entries: Mapping[str, str], detail: str = "") -> Version:
        cloud, secret = self._cloud, self._find(name)
        version, held = self._payload(secret.metadata.id) if secret else (Version(UNKNOWN, UNKNOWN), None)
        action = Action.KEEP if held == entries else Action.UPDATE if secret else Action.CREATE
        if not journal.takes(Step(action, "secret", name, detail or ", ".join(sorted(entries)))):
            return version if action == Action.KEEP else Version(UNKNOWN, UNKNOWN)
        payload = [api.Payload(key=key, string_value=value) for key, value in sorted(entries.items())]
        if secret:
            parent = ResourceMetadata(parent_id=secret.metadata.id)
            request = api.CreateSecretVersionRequest(
                metadata=parent, spec=api.SecretVersionSpec(payload=payload, set_primary=True)
            )
            made = cloud.change(f"update the secret {name}", api.SecretVersionServiceClient(cloud.sdk).create(request))
            return Version(secret.metadata.id, made)
        spec = api.SecretSpec(secret_version=api.SecretVersionSpec(payload=payload))
        creation = self._secrets.create(api.CreateSecretRequest(metadata=cloud.metadata(name), spec=spec))
        return self._payload(cloud.change(f"create the secret {name}", creation))[0]

    def delete(self, journal: Journal, secret: api.Secret) -> None:
        name = secret.metadata.name
        if journal.takes(Step(Action.DELETE, "secret", name)):
            request = api.DeleteSecretRequest(id=secret.metadata.id)
            self._cloud.change(f"delete the secret {name}", self._secrets.delete(request))

    def _all(self) -> list[api.Secret]:
        return self._cloud.listed("secrets", self._secrets.list, api.ListSecretsRequest)

    def _find(self, name: str) -> api.Secret | None:
        secret = next((endpoint for endpoint in self._all() if endpoint.metadata.name == name), None)
        if secret and not self._cloud.made(secret):
            raise InvalidInput(f"the project has a secret {name} that is not this deployment's; choose another --name")
        return secret

    def _payload(self, secret_id: str) -> tuple[Version, dict[str, str]]:
        reading = api.PayloadServiceClient(self._cloud.sdk).get(api.GetPayloadRequest(secret_id=secret_id))
        payload = self._cloud.call("read a secret, which needs the role mysterybox.payload-viewer", reading)
        return Version(secret_id, payload.version_id), {entry.key: entry.string_value or "" for entry in payload.data}
