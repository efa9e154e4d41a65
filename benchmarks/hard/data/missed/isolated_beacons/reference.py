def isolated_beacons(beacons):
    return sum(
        all(i == j or (a[0] != b[0] and a[1] != b[1]) for j, b in enumerate(beacons))
        for i, a in enumerate(beacons)
    )
