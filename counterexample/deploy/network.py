"""The subnet that the endpoints and the database share."""

from typing import NamedTuple

from nebius.api.nebius.vpc import v1 as api

from counterexample.deploy.cloud import OWNER_LABEL, Cloud
from counterexample.deploy.steps import UNKNOWN, Action, Journal, Step
from counterexample.errors import InvalidInput


class Place(NamedTuple):
    subnet_id: str
    network_id: str


class Networks:
    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud
        self._subnets = api.SubnetServiceClient(cloud.sdk)
        self._networks = api.NetworkServiceClient(cloud.sdk)

    def ensure(self, journal: Journal, chosen_id: str, network_id: str) -> Place:
        """`network_id` is the database's, if there is one yet. It cannot move, so the subnet must be in it."""
        cloud = self._cloud
        if chosen_id:
            subnet = cloud.call(f"read the subnet {chosen_id}", self._subnets.get(api.GetSubnetRequest(id=chosen_id)))
            if network_id not in ("", subnet.spec.network_id):
                raise InvalidInput(f"the subnet {chosen_id} cannot reach the database, which is in {network_id}")
        elif found := [each for each in self._all_subnets() if _suits(cloud, each, network_id)]:
            # Ours, then the project's default, then the oldest, so that a new subnet never changes the choice.
            subnet = min(
                found,
                key=lambda each: (
                    not cloud.made(each),
                    not each.metadata.name.startswith("default-subnet"),
                    each.metadata.created_at,
                ),
            )
        else:
            return self._create(journal, network_id or self._network(journal))
        journal.takes(Step(Action.KEEP if cloud.made(subnet) else Action.ADOPT, "subnet", subnet.metadata.name))
        return Place(subnet.metadata.id, subnet.spec.network_id)

    def delete_ours(self, journal: Journal) -> None:
        cloud = self._cloud
        for subnet in cloud.ours(self._all_subnets()):
            if journal.takes(Step(Action.DELETE, "subnet", subnet.metadata.name)):
                cloud.change("delete the subnet", self._subnets.delete(api.DeleteSubnetRequest(id=subnet.metadata.id)))
        for network in cloud.ours(self._all_networks()):
            if journal.takes(Step(Action.DELETE, "network", network.metadata.name)):
                request = api.DeleteNetworkRequest(id=network.metadata.id)
                cloud.change("delete the network", self._networks.delete(request))

    def _create(self, journal: Journal, network_id: str) -> Place:
        cloud = self._cloud
        if not journal.takes(Step(Action.CREATE, "subnet", cloud.name)):
            return Place(UNKNOWN, network_id)
        spec = api.SubnetSpec(network_id=network_id)
        creation = self._subnets.create(api.CreateSubnetRequest(metadata=cloud.metadata(cloud.name), spec=spec))
        return Place(cloud.change("create the subnet", creation), network_id)

    def _network(self, journal: Journal) -> str:
        cloud = self._cloud
        for network in cloud.ours(self._all_networks()):
            journal.takes(Step(Action.KEEP, "network", network.metadata.name))
            return network.metadata.id
        if not journal.takes(Step(Action.CREATE, "network", cloud.name)):
            return UNKNOWN
        request = api.CreateNetworkRequest(metadata=cloud.metadata(cloud.name), spec=api.NetworkSpec())
        return cloud.change("create the network", self._networks.create(request))

    def _all_subnets(self) -> list[api.Subnet]:
        return self._cloud.listed("subnets", self._subnets.list, api.ListSubnetsRequest)

    def _all_networks(self) -> list[api.Network]:
        return self._cloud.listed("networks", self._networks.list, api.ListNetworksRequest)


def _suits(cloud: Cloud, subnet: api.Subnet, network_id: str) -> bool:
    """Another deployment's is left alone where it can be, so that its `down` can delete it."""
    if network_id:
        return subnet.spec.network_id == network_id
    return cloud.made(subnet) or OWNER_LABEL not in subnet.metadata.labels
