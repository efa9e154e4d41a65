def is_legal(base, exponent, modulus):
    return (
        all(type(value) is int for value in (base, exponent, modulus))
        and abs(base) <= 10**9
        and 0 <= exponent <= 10**9
        and 1 <= modulus <= 10**9
    )


def is_right(base, exponent, modulus, answer):
    return answer == pow(base, exponent, modulus)
