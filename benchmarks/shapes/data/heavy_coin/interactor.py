import sys

with open(sys.argv[1]) as secret:
    n, x = map(int, secret.read().split())
print(n, flush=True)
for line in sys.stdin:
    kind, *numbers = line.split()
    if kind == "!":
        sys.exit(0 if int(numbers[0]) == x else f"the heavy coin is {x}")
    a, b, k = map(int, numbers)
    if min(a, b, k) < 1 or max(a, b) + k - 1 > n or abs(a - b) < k:
        sys.exit("there is no such weighing")
    print("left" if a <= x < a + k else "right" if b <= x < b + k else "equal", flush=True)
sys.exit("no answer")
