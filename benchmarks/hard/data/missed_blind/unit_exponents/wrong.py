def unit_exponents(unit):
    powers = [0, 0, 0]
    divisors = 0
    previous = ""
    for ch in unit:
        if ch == "(":
            if previous == "/":
                divisors += 1
        elif ch == ")":
            if divisors:
                divisors -= 1
        elif ch in "gms":
            flips = divisors + (previous == "/")
            powers["gms".index(ch)] += -1 if flips % 2 else 1
        previous = ch
    return powers
