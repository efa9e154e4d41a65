import sys


def main():
    tokens = map(int, sys.stdin.buffer.read().split())
    for _ in range(next(tokens)):
        n = next(tokens)
        boards = [0] * (n + 1)
        for _ in range(n):
            boards[next(tokens)] += 1
        print(n - max(boards))


main()
