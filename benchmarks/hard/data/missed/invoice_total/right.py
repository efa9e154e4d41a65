def invoice_total(expression):
    stack = []
    total, product, number = 0, 1, 0
    for ch in expression:
        if ch.isdigit():
            number = number * 10 + int(ch)
        elif ch == "*":
            product, number = product * number, 0
        elif ch == "+":
            total, product, number = total + product * number, 1, 0
        elif ch == "(":
            stack.append((total, product))
            total, product, number = 0, 1, 0
        else:
            number = total + product * number
            total, product = stack.pop()
    return (total + product * number) % (10**9 + 7)
