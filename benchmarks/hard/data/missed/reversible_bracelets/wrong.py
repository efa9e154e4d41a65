def reversible_bracelets(beads, k):
    BASE, MOD = 37, 998244353
    n = len(beads)

    def prefix_hashes(s):
        out = [0]
        for ch in s:
            out.append((out[-1] * BASE + ord(ch) - 96) % MOD)
        return out

    forward = prefix_hashes(beads)
    backward = prefix_hashes(beads[::-1])
    shift = pow(BASE, k, MOD)
    count = 0
    for i in range(n - k + 1):
        a = (forward[i + k] - forward[i] * shift) % MOD
        b = (backward[n - i] - backward[n - i - k] * shift) % MOD
        if a == b:
            count += 1
    return count
