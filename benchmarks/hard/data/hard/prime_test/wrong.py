def is_prime(n):
    if n < 2:
        return False
    for base in (2, 3, 5, 7):
        if n % base == 0:
            return n == base
    return all(pow(base, n - 1, n) == 1 for base in (2, 3, 5, 7))
