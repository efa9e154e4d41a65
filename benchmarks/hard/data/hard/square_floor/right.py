import math


def largest_side(tiles):
    return math.isqrt(tiles)
