import unittest

from mesh import cylinder
from wavefront import to_obj


class CylinderTest(unittest.TestCase):
    def test_a_triangular_prism_has_twelve_faces(self):
        assert len(cylinder(3).faces) == 12

    def test_obj_counts_from_one(self):
        assert " 0" not in to_obj(cylinder(4)).partition("\nf")[2]

    def test_two_segments_are_refused(self):
        try:
            cylinder(2)
        except ValueError:
            return
        self.fail("it was accepted")
