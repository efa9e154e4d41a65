import operator
import re
from fractions import Fraction

OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": lambda a, b: int(Fraction(a, b))}


def _value(tokens):
    """None if the expression breaks a promise of the statement."""
    stack = []
    for token in tokens:
        if re.fullmatch(r"0|-?[1-9][0-9]{0,12}", token):
            stack.append(int(token))
        elif token in OPERATORS and len(stack) >= 2 and (token != "/" or stack[-1] != 0):
            stack[-2:] = [OPERATORS[token](*stack[-2:])]
        else:
            return None
        if abs(stack[-1]) > 10**12:
            return None
    return stack[0] if len(stack) == 1 else None


def is_legal(tokens):
    return (
        type(tokens) is list
        and 1 <= len(tokens) <= 10_000
        and all(type(token) is str for token in tokens)
        and _value(tokens) is not None
    )


def is_right(tokens, answer):
    return answer == _value(tokens)
