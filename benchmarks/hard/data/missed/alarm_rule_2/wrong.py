def alarm_rule(rule):
    stack = []
    done, term, negate = False, True, False
    i = 0
    while i < len(rule):
        ch = rule[i]
        if ch == "!":
            negate = not negate
        elif ch in "TF":
            term = term and (ch == "T") != negate
            negate = False
        elif ch == "|":
            done, term = done or term, True
        elif ch == "(":
            if term:
                stack.append((done, negate))
                done = False
            else:
                i = rule.index(")", i)
            negate = False
        elif ch == ")" and stack:
            value = done or term
            done, flip = stack.pop()
            term = value != flip
        i += 1
    return done or term
