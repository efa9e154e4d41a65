def unit_exponents(unit):
    powers = [0, 0, 0]
    outer = [1]
    sign = 1
    for ch in unit:
        if ch == "(":
            outer.append(sign)
        elif ch == ")":
            outer.pop()
        elif ch == "*":
            sign = outer[-1]
        elif ch == "/":
            sign = -outer[-1]
        else:
            powers["gms".index(ch)] += sign
    return powers
