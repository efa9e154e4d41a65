signs, sign, total = [1], 1, 0
for c in input():
    if c == "(":
        signs.append(sign)
    elif c == ")":
        signs.pop()
    elif c in "+-":
        sign = signs[-1] if c == "+" else -signs[-1]
    else:
        total += sign * int(c)
print(total)
