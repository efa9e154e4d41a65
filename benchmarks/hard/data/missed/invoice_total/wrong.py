import re


def invoice_total(expression):
    def flat(s):
        while "*" in s:
            m = re.search(r"(\d+)\*(\d+)", s)
            s = s.replace(m.group(0), str(int(m.group(1)) * int(m.group(2))))
        return sum(int(part) for part in s.split("+"))

    while "(" in expression:
        m = re.search(r"\(([^()]*)\)", expression)
        expression = expression.replace(m.group(0), str(flat(m.group(1))))
    return flat(expression) % (10**9 + 7)
