"""What things cost for a month, in dollars, by Nebius's list prices."""

from counterexample.deploy.choices import size

AS_OF = "October 2026"
_HOURS = 730
# For an hour of one vCPU, and of one GiB of memory. A platform that is not listed is taken to cost what cpu-d3 does.
_COMPUTE = {"cpu-d3": (0.015, 0.0045), "cpu-e2": (0.012, 0.0045)}
_POSTGRESQL = (0.034, 0.009)
_SSD_GIB_MONTH = 0.071


def endpoint(platform: str, preset: str, disk_gib: int) -> float:
    return _machine(_COMPUTE.get(platform, _COMPUTE["cpu-d3"]), preset) + disk(disk_gib)


def database(preset: str, disk_gib: int, hosts: int = 1) -> float:
    return hosts * (_machine(_POSTGRESQL, preset) + disk(disk_gib))


def disk(gib: int) -> float:
    return gib * _SSD_GIB_MONTH


def _machine(rates: tuple[float, float], preset: str) -> float:
    return _HOURS * sum(rate * amount for rate, amount in zip(rates, size(preset), strict=True))
