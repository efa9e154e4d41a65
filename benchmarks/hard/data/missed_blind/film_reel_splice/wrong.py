def shortest_splice(first, second):
    base, mod = 137, 998244353
    tail = head = best = 0
    power = 1
    for k in range(1, min(len(first), len(second)) + 1):
        tail = (tail + ord(first[-k]) * power) % mod
        head = (head * base + ord(second[k - 1])) % mod
        power = power * base % mod
        if tail == head:
            best = k
    return len(first) + len(second) - best
