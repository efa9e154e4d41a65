def ribbon_cuttings(ribbon, k):
    BASE = 131
    MOD = 1 << 64
    top = pow(BASE, k, MOD)
    seen = {}
    h = 0
    count = 0
    for i, ch in enumerate(ribbon):
        h = (h * BASE + ord(ch)) % MOD
        if i >= k:
            h = (h - ord(ribbon[i - k]) * top) % MOD
        if i >= k - 1:
            start = i - k + 1
            bucket = seen.setdefault(h, [])
            if not any(ribbon[j:j + k] == ribbon[start:i + 1] for j in bucket):
                bucket.append(start)
                count += 1
    return count
