"""The container registry. Endpoints pull from one in their own project with no credentials."""

import re
from collections.abc import Callable, Sequence

from nebius.api.nebius.registry import v1 as api

from counterexample.deploy.cloud import Cloud
from counterexample.deploy.images import SANDBOX, SERVICES, Engine, Sources
from counterexample.deploy.steps import UNKNOWN, Action, Journal, Step
from counterexample.errors import InvalidInput

_PREFIX = "counterexample-"
_OUR_IMAGES = (_PREFIX + SANDBOX, _PREFIX + SERVICES)


class Registries:
    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud
        self._registries = api.RegistryServiceClient(cloud.sdk)

    def ensure(self, journal: Journal, chosen_id: str) -> api.Registry | None:
        """None only in a plan."""
        cloud = self._cloud
        found = (endpoint for endpoint in self._all() if endpoint.metadata.name == cloud.name)
        if registry := self._get(chosen_id) if chosen_id else next(found, None):
            if registry.metadata.parent_id != cloud.project_id:
                raise InvalidInput(
                    f"the registry {chosen_id} is in another project, so endpoints could not pull from it"
                )
            action = Action.KEEP if cloud.made(registry) else Action.ADOPT
            journal.takes(Step(action, "registry", registry.metadata.name))
            return registry
        if not journal.takes(Step(Action.CREATE, "registry", cloud.name)):
            return None
        spec = api.RegistrySpec(description="Images of Counterexample")
        request = api.CreateRegistryRequest(metadata=cloud.metadata(cloud.name), spec=spec)
        return self._get(cloud.change("create the registry", self._registries.create(request)))

    def publish(
        self,
        journal: Journal,
        registry: api.Registry | None,
        sources: Sources,
        image: str,
        engine: Callable[[], Engine],
    ) -> str:
        """Returns the image's full name."""
        tag = sources.tag(image)
        name = f"{_PREFIX}{image}:{tag}"
        reference = f"{self._address(registry)}/{name}" if registry else UNKNOWN
        is_there = registry and any(tag in artifact.tags for artifact in self._artifacts(registry))
        if journal.takes(Step(Action.KEEP if is_there else Action.PUSH, "image", name)):
            engine().publish(sources, image, reference, self._cloud.token)
        return reference

    def delete_ours(self, journal: Journal, images_in_use: Sequence[str]) -> None:
        for registry in self._cloud.ours(self._all()):
            # A name may have the registry's id before it, and a tag or a digest after it.
            names = {
                re.sub(r".*/|[:@].*", "", artifact.name) for artifact in self._artifacts(registry) if artifact.tags
            }
            is_needed = any(image.startswith(f"{self._address(registry)}/") for image in images_in_use)
            if is_needed or not names.issubset(_OUR_IMAGES):
                journal.takes(Step(Action.KEEP, "registry", registry.metadata.name, "it holds someone else's images"))
            elif journal.takes(Step(Action.DELETE, "registry", registry.metadata.name, "with its images")):
                request = api.DeleteRegistryRequest(id=registry.metadata.id, force=True)
                self._cloud.change("delete the registry", self._registries.delete(request))

    def _address(self, registry: api.Registry) -> str:
        host = registry.status.registry_fqdn or f"cr.{self._cloud.region}.nebius.cloud"
        return f"{host}/{registry.metadata.id.removeprefix('registry-')}"

    def _artifacts(self, registry: api.Registry) -> list[api.Artifact]:
        listing = api.ArtifactServiceClient(self._cloud.sdk).list
        return self._cloud.listed("images", listing, api.ListArtifactsRequest, registry.metadata.id)

    def _get(self, registry_id: str) -> api.Registry:
        reading = self._registries.get(api.GetRegistryRequest(id=registry_id))
        return self._cloud.call(f"read the registry {registry_id}", reading)

    def _all(self) -> list[api.Registry]:
        return self._cloud.listed("registries", self._registries.list, api.ListRegistriesRequest)
