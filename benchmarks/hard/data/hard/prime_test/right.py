def is_prime(n):
    if n < 2:
        return False
    for base in (2, 3, 5, 7):
        if n % base == 0:
            return n == base
    odd, twos = n - 1, 0
    while odd % 2 == 0:
        odd, twos = odd // 2, twos + 1
    for base in (2, 3, 5, 7):
        if pow(base, odd, n) != 1 and all(pow(base, odd << step, n) != n - 1 for step in range(twos)):
            return False
    return True
