"""The growth curve of a timeout, as coordinates."""

from typing import NamedTuple

from counterexample.v1.strength_pb2 import Growth, Measurement

LEFT, RIGHT, TOP, BOTTOM = 60, 580, 24, 200


class Point(NamedTuple):
    x: float
    y: float
    measured: Measurement


class Chart(NamedTuple):
    points: list[Point]
    limit_y: float
    largest_size: int


def chart(growth: Growth, time_limit: float) -> Chart:
    """Both axes are linear, so that n² looks like n²."""
    largest = max((each.size for each in growth.measurements), default=0)
    slowest = max(time_limit, 0.001, *(each.seconds for each in growth.measurements))

    def height(seconds: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * seconds / slowest, 1)

    points = [
        Point(round(LEFT + (RIGHT - LEFT) * each.size / (largest or 1), 1), height(each.seconds), each)
        for each in growth.measurements
    ]
    return Chart(points, height(time_limit), largest)
