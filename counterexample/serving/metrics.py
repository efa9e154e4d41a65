"""Prometheus metrics. They do nothing until `enable`, so that a command never pays for loading the library."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from counterexample.errors import Unavailable

_PREFIX = "counterexample_"
_SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)

_counters: list["Counter"] = []
_gauges: dict[str, tuple[str, str, Callable[[], float | Mapping[str, float]]]] = {}


class Counter:
    def __init__(self, name: str, meaning: str, *labels: str) -> None:
        self._terms = _PREFIX + name, meaning, labels
        self._metric: Any = None
        _counters.append(self)

    def add(self, *labels: str) -> None:
        if self._metric:
            (self._metric.labels(*labels) if labels else self._metric).inc()

    def _register(self) -> None:
        import prometheus_client

        self._metric = prometheus_client.Counter(*self._terms)


class Timer(Counter):
    def observe(self, seconds: float, *labels: str) -> None:
        if self._metric:
            (self._metric.labels(*labels) if labels else self._metric).observe(seconds)

    def _register(self) -> None:
        import prometheus_client

        self._metric = prometheus_client.Histogram(*self._terms, buckets=_SECONDS)


def gauge(name: str, meaning: str, read: Callable[[], float | Mapping[str, float]], label: str = "") -> None:
    """Read at each scrape. With a label, `read` gives a number for each of its values."""
    _gauges[_PREFIX + name] = meaning, label, read


def enable() -> Callable[[], bytes]:
    """Once, after every module that counts has been imported. Returns what makes the page."""
    import prometheus_client
    from prometheus_client.core import GaugeMetricFamily
    from prometheus_client.registry import Collector

    class Gauges(Collector):
        def collect(self) -> Iterator[GaugeMetricFamily]:
            for name, (meaning, label, read) in _gauges.items():
                with suppress(Unavailable):  # the rest matter most when the database is down
                    family, found = GaugeMetricFamily(name, meaning, labels=[label] if label else []), read()
                    for key, value in found.items() if isinstance(found, Mapping) else [("", found)]:
                        family.add_metric([key], value)
                    yield family

    for counter in _counters:
        counter._register()
    prometheus_client.REGISTRY.register(Gauges())
    return prometheus_client.generate_latest
