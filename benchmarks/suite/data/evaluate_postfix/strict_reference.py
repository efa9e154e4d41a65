"""Raises on an expression that breaks a promise of the statement, which no constraint line could express."""

import re


def evaluate(tokens: list[str]) -> int:
    stack = []
    for token in tokens:
        if token in ("+", "-", "*", "/"):
            b, a = stack.pop(), stack.pop()
            if token == "/":
                stack.append(a // b if a * b >= 0 else -(-a // b))
            else:
                stack.append({"+": a + b, "-": a - b, "*": a * b}[token])
        else:
            assert re.fullmatch(r"0|-?[1-9][0-9]*", token)
            stack.append(int(token))
        assert abs(stack[-1]) <= 10**12
    [value] = stack
    return value
