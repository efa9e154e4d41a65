def reversible_bracelets(beads, k):
    return sum(beads[i:i + k] == beads[i:i + k][::-1] for i in range(len(beads) - k + 1))
