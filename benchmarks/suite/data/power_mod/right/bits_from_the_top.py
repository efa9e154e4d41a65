def powerMod(base, exponent, modulus):
    result = 1
    for bit in bin(exponent)[2:]:
        result = result * result * (base if bit == "1" else 1) % modulus
    return result
