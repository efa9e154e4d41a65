n = int(input())
roads = [[] for _ in range(n + 1)]
for _ in range(n - 1):
    u, v = map(int, input().split())
    roads[u].append(v)
    roads[v].append(u)
depth, order = {1: 0}, [1]
for village in order:
    for other in roads[village]:
        if other not in depth:
            depth[other] = depth[village] + 1
            order.append(other)
print(max(depth.values()))
