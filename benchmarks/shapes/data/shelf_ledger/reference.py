n, q = map(int, input().split())
a = list(map(int, input().split()))
for _ in range(q):
    kind, first, second = input().split()
    if kind == "set":
        a[int(first) - 1] = int(second)
    else:
        print(sum(a[int(first) - 1 : int(second)]))
