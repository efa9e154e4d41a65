"""The growth curve of a timeout, as coordinates."""

import math
from typing import NamedTuple

from counterexample.v1.strength_pb2 import Growth, Measurement

LEFT, RIGHT, TOP, BOTTOM = 40, 560, 28, 190

_LABEL_WIDTH = 84


class Point(NamedTuple):
    x: float
    y: float
    measured: Measurement
    is_labelled: bool


class Chart(NamedTuple):
    points: list[Point]
    limit_y: float


def chart(growth: Growth, time_limit: float) -> Chart:
    """Sizes are measured by doubling, so they go on a logarithmic scale."""
    logs = [math.log(each.size or 1) for each in growth.measurements]
    least, span = min(logs), max(logs) - min(logs)
    slowest = max(time_limit, 0.001, *(each.seconds for each in growth.measurements))

    def height(seconds: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * seconds / slowest, 1)

    points, last_label = [], math.inf
    for log, measured in zip(reversed(logs), reversed(growth.measurements), strict=True):
        x = round(LEFT + (RIGHT - LEFT) * ((log - least) / span if span else 1), 1)
        has_room = x <= last_label - _LABEL_WIDTH
        last_label = x if has_room else last_label
        points.append(Point(x, height(measured.seconds), measured, has_room))
    return Chart(points[::-1], height(time_limit))
