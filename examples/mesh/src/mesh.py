"""Triangle meshes of a cylinder, for 3D printing."""

import math
from typing import NamedTuple


class Mesh(NamedTuple):
    vertices: list[tuple[float, float, float]]
    faces: list[tuple[int, int, int]]  # anticlockwise, seen from outside


def cylinder(segments: int, rings: int = 1, radius: float = 1.0, height: float = 1.0) -> Mesh:
    """It stands on the origin. Its side has `rings` bands of `segments` quads."""
    if segments < 3 or rings < 1:
        raise ValueError("a cylinder needs at least 3 segments and 1 ring")
    columns = segments + 1
    vertices = []
    for ring in range(rings + 1):
        for column in range(columns):
            angle = 2 * math.pi * column / segments
            vertices.append((radius * math.cos(angle), radius * math.sin(angle), height * ring / rings))
    bottom, top = len(vertices), len(vertices) + 1
    vertices += [(0.0, 0.0, 0.0), (0.0, 0.0, height)]

    def at(ring: int, column: int) -> int:
        return ring * columns + column

    faces = []
    for column in range(segments):
        for ring in range(rings):
            faces.append((at(ring, column), at(ring, column + 1), at(ring + 1, column + 1)))
            faces.append((at(ring, column), at(ring + 1, column + 1), at(ring + 1, column)))
        faces.append((bottom, at(0, column + 1), at(0, column)))
        faces.append((top, at(rings, column), at(rings, column + 1)))
    return Mesh(vertices, faces)
