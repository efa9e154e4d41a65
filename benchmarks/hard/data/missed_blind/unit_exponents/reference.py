def unit_exponents(unit):
    depth = 0
    for i in range(len(unit) - 1, -1, -1):
        depth += (unit[i] == ")") - (unit[i] == "(")
        if depth == 0 and unit[i] in "*/":
            left, right = unit_exponents(unit[:i]), unit_exponents(unit[i + 1:])
            return [a + b if unit[i] == "*" else a - b for a, b in zip(left, right)]
    if unit[0] == "(":
        return unit_exponents(unit[1:-1])
    return [int(unit == letter) for letter in "gms"]
