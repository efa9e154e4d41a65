import math


def largest_side(tiles):
    return int(math.sqrt(tiles))
