from collections import Counter


def isolated_beacons(beacons):
    OFFSET = 100003
    lines = Counter()
    for x, y in beacons:
        lines[x] += 1
        lines[y + OFFSET] += 1
    return sum(1 for x, y in beacons if lines[x] == 1 and lines[y + OFFSET] == 1)
