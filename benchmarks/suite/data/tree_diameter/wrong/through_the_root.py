def longest_trip(n: int, edges: list[list[int]]) -> int:
    graph = [[] for _ in range(n)]
    for u, v in edges:
        graph[u].append(v)
        graph[v].append(u)
    depths = []
    for child in graph[0]:
        deepest = 0
        stack = [(child, 0, 1)]
        while stack:
            town, parent, depth = stack.pop()
            deepest = max(deepest, depth)
            stack.extend((other, town, depth + 1) for other in graph[town] if other != parent)
        depths.append(deepest)
    return sum(sorted(depths)[-2:])
