def alarm_rule(rule):
    stack = []
    earlier, current, negate = False, True, False
    for ch in rule:
        if ch == "!":
            negate = not negate
        elif ch == "|":
            earlier, current = earlier or current, True
        elif ch == "(":
            stack.append((earlier, current, negate))
            earlier, current, negate = False, True, False
        elif ch != "&":
            if ch == ")":
                value = earlier or current
                earlier, current, negate = stack.pop()
            else:
                value = ch == "T"
            current = current and value != negate
            negate = False
    return earlier or current
