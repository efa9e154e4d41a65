"""Meshes as Wavefront OBJ text."""

from mesh import Mesh


def to_obj(mesh: Mesh) -> str:
    vertices = (f"v {x:.6f} {y:.6f} {z:.6f}" for x, y, z in mesh.vertices)
    faces = (f"f {a + 1} {b + 1} {c + 1}" for a, b, c in mesh.faces)
    return "\n".join([*vertices, *faces]) + "\n"
