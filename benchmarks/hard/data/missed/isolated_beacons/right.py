from collections import Counter


def isolated_beacons(beacons):
    xs = Counter(str(x) for x, _ in beacons)
    ys = Counter(str(y) for _, y in beacons)
    return sum(1 for x, y in beacons if xs[str(x)] == 1 and ys[str(y)] == 1)
