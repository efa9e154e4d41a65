def balanced_stretches(changes):
    MOD = 10**9 + 7
    seen = {0: 1}
    prefix = 0
    answer = 0
    for change in changes:
        prefix += change
        answer = (answer + seen.get(prefix, 0)) % MOD
        seen[prefix] = seen.get(prefix, 0) + 1
    return answer
