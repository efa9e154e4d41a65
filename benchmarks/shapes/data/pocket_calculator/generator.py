import random
import sys

random.seed(int(sys.argv[1]))


def term(depth):
    return f"({expression(depth - 1)})" if depth and random.random() < 0.4 else str(random.randrange(10))


def expression(depth):
    return term(depth) + "".join(random.choice("+-") + term(depth) for _ in range(random.randrange(3)))


while len(text := expression(3)) > 200:
    pass
print(text)
