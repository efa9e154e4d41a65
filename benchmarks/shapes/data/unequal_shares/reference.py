n, k = map(int, input().split())
shares = list(range(1, k + 1))
shares[-1] += n - sum(shares)
print(*(shares if shares[-1] >= k else [-1]))
