def holds(rule):
    def read(at):
        if rule[at] in "tf":
            return rule[at] == "t", at + 1
        sign, values = rule[at], []
        assert sign in "!&|"
        at += 1
        while rule[at] == ("," if values else "("):
            value, at = read(at + 1)
            values.append(value)
        assert rule[at] == ")"
        assert len(values) == 1 or (values and sign != "!")
        return {"!": not values[0], "&": all(values), "|": any(values)}[sign], at + 1

    value, end = read(0)
    assert end == len(rule)
    return value
