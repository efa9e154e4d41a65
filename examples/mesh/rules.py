"""What must hold for every cylinder."""

import math
from collections import Counter

from mesh import cylinder
from wavefront import to_obj


def _corners(mesh):
    return [[mesh.vertices[index] for index in face] for face in mesh.faces]


def _normal(a, b, c):
    (ux, uy, uz), (vx, vy, vz) = ([q - p for p, q in zip(a, other, strict=True)] for other in (b, c))
    return uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx


def _dot(u, v):
    return sum(p * q for p, q in zip(u, v, strict=True))


def _edges(mesh):
    return [(face[at], face[at - 2]) for face in mesh.faces for at in range(3)]


def watertight(segments: int, rings: int):
    uses = Counter(frozenset(edge) for edge in _edges(cylinder(segments, rings)))
    open_edges = sorted(sorted(edge) for edge, count in uses.items() if count != 2)
    assert not open_edges, f"{len(open_edges)} edges are not shared by exactly two faces, such as {open_edges[:4]}"


def face_count(segments: int, rings: int):
    assert len(cylinder(segments, rings).faces) == 2 * segments * (rings + 1)


def indices_in_range(segments: int, rings: int):
    mesh = cylinder(segments, rings)
    assert all(0 <= index < len(mesh.vertices) for face in mesh.faces for index in face)


def no_unused_vertex(segments: int, rings: int):
    mesh = cylinder(segments, rings)
    unused = set(range(len(mesh.vertices))) - {index for face in mesh.faces for index in face}
    assert not unused, f"no face uses the vertices {sorted(unused)}"


def no_flat_face(segments: int, rings: int):
    assert all(math.hypot(*_normal(*corners)) > 1e-9 for corners in _corners(cylinder(segments, rings)))


def consistent_winding(segments: int, rings: int):
    edges = _edges(cylinder(segments, rings))
    assert len(edges) == len(set(edges)), "two faces run along one edge in the same direction"


def faces_outward(segments: int, rings: int):
    for a, b, c in _corners(cylinder(segments, rings)):
        assert _dot(_normal(a, b, c), (a[0], a[1], a[2] - 0.5)) > 0


def fits_its_size(segments: int, radius: float, height: float):
    vertices = cylinder(segments, 2, radius, height).vertices
    assert math.isclose(max(math.hypot(x, y) for x, y, _ in vertices), radius)
    assert math.isclose(max(z for *_, z in vertices) - min(z for *_, z in vertices), height)


def volume(segments: int, radius: float, height: float):
    measured = sum(_dot(a, _normal(a, b, c)) for a, b, c in _corners(cylinder(segments, 1, radius, height))) / 6
    assert math.isclose(measured, segments / 2 * math.sin(2 * math.pi / segments) * radius**2 * height)


def surface_area(segments: int, rings: int):
    measured = sum(math.hypot(*_normal(*corners)) for corners in _corners(cylinder(segments, rings))) / 2
    assert math.isclose(measured, segments * (math.sin(2 * math.pi / segments) + 2 * math.sin(math.pi / segments)))


def exports_whole(segments: int, rings: int):
    mesh = cylinder(segments, rings)
    assert Counter(line[0] for line in to_obj(mesh).splitlines()) == {"v": len(mesh.vertices), "f": len(mesh.faces)}
