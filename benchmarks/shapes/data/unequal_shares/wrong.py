n, k = map(int, input().split())
if n <= k * (k + 1) // 2:
    print(-1)
else:
    print(*range(1, k), n - k * (k - 1) // 2)
