"""The growth curve of a timeout, as coordinates."""

import math
from typing import NamedTuple

from counterexample.v1.strength_pb2 import Growth, Measurement

LEFT, RIGHT, TOP, BOTTOM = 40, 560, 28, 190

_LABEL_WIDTH = 84
_TREND_STEPS = 12


class Point(NamedTuple):
    x: float
    y: float
    measured: Measurement
    is_labelled: bool


class Chart(NamedTuple):
    points: list[Point]
    limit_y: float
    # From the last call that finished to the limit, if time went on growing by the same power.
    trend: list[tuple[float, float]]


def chart(growth: Growth, time_limit: float) -> Chart:
    """Sizes are measured by doubling, so they go on a logarithmic scale."""
    logs = [math.log(measured.size or 1) for measured in growth.measurements]
    least, span = min(logs), max(logs) - min(logs)
    slowest = max(time_limit, 0.001, *(measured.seconds for measured in growth.measurements))

    def height(seconds: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * seconds / slowest, 1)

    def across(log: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * ((log - least) / span if span else 1), 1)

    points, last_label = [], math.inf
    for log, measured in zip(reversed(logs), reversed(growth.measurements), strict=True):
        x = across(log)
        has_room = x <= last_label - _LABEL_WIDTH
        last_label = x if has_room else last_label
        points.append(Point(x, height(measured.seconds), measured, has_room))
    trend = [(across(log), height(seconds)) for log, seconds in _trend(growth, time_limit) if log <= max(logs)]
    return Chart(points[::-1], height(time_limit), trend)


def _trend(growth: Growth, time_limit: float) -> list[tuple[float, float]]:
    """Extends the measurements to the time limit, as pairs of a size's logarithm and seconds."""
    finished = [
        measured for measured in growth.measurements if not measured.was_stopped and measured.size and measured.seconds
    ][-3:]
    if len(finished) < 2:
        return []
    first, last = finished[0], finished[-1]
    run, rise = math.log(last.size) - math.log(first.size), math.log(last.seconds) - math.log(first.seconds)
    if run <= 0 or rise <= 0 or last.seconds >= time_limit:
        return []
    climb = math.log(time_limit) - math.log(last.seconds)
    steps = (climb * step / _TREND_STEPS for step in range(_TREND_STEPS + 1))
    return [(math.log(last.size) + up * run / rise, math.exp(math.log(last.seconds) + up)) for up in steps]
