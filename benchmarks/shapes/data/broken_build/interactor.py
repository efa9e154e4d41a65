import sys

with open(sys.argv[1]) as secret:
    n, x = map(int, secret.read().split())
print(n, flush=True)
for line in sys.stdin:
    kind, build = line.split()
    if kind == "!":
        sys.exit(0 if int(build) == x else f"the first broken build is {x}")
    if not 1 <= int(build) <= n:
        sys.exit(f"there is no build {build}")
    print("broken" if int(build) >= x else "works", flush=True)
sys.exit("no answer")
