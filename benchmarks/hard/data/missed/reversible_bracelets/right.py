def reversible_bracelets(beads, k):
    t = "^#" + "#".join(beads) + "#$"
    radius = [0] * len(t)
    centre = edge = 0
    for i in range(1, len(t) - 1):
        r = min(edge - i, radius[2 * centre - i]) if i < edge else 0
        while t[i + r + 1] == t[i - r - 1]:
            r += 1
        radius[i] = r
        if i + r > edge:
            centre, edge = i, i + r
    return sum(radius[2 * i + k + 1] >= k for i in range(len(beads) - k + 1))
