def holds(rule):
    def skip(at):
        depth = 0
        while rule[at] != ")" or depth:
            if rule[at] in "()":
                depth = int(rule[at] == "(")
            at += 1
        return at

    def read(at):
        sign = rule[at]
        if sign in "tf":
            return sign == "t", at + 1
        value, at = read(at + 2)
        while rule[at] == "," and value == (sign == "&"):
            value, at = read(at + 1)
        return value != (sign == "!"), skip(at) + 1

    return read(0)[0]
