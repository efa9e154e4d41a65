def alarm_rule(rule):
    stack = []
    done, term, negate = False, True, False
    for ch in rule:
        if ch == "!":
            negate = not negate
        elif ch in "TF":
            term = term and (ch == "T") != negate
            negate = False
        elif ch == "|":
            done, term = done or term, True
        elif ch == "(":
            stack.append((done, term, negate))
            done, term, negate = False, True, False
        elif ch == ")":
            value = done or term
            done, term, flip = stack.pop()
            term = term and value != flip
    return done or term
