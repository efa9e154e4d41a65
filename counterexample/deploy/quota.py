"""Asking for the CPU quota before anything is made, so that a new account is not left paying for half a deployment."""

from nebius.api.nebius.quotas import v1 as api

from counterexample.deploy.cloud import CPU_QUOTA, Cloud
from counterexample.errors import NotAllowed, NotFound


def check(cloud: Cloud, vcpus: int) -> None:
    """Both the project and its tenant can have a limit. One that may not be read is left to Nebius to enforce."""
    for parent_id in (cloud.project_id, cloud.project.metadata.parent_id) if vcpus else ():
        request = api.GetByNameRequest(parent_id=parent_id, name=CPU_QUOTA, region=cloud.region)
        try:
            quota = cloud.call("read the CPU quota", api.QuotaAllowanceServiceClient(cloud.sdk).get_by_name(request))
        except (NotAllowed, NotFound):
            continue
        limit, used = quota.spec.limit, quota.status.usage
        if limit is not None and used + vcpus > limit:
            raise cloud.lack_of_quota(CPU_QUOTA, f"{used} of {limit} vCPUs are in use, and {vcpus} more are needed")
