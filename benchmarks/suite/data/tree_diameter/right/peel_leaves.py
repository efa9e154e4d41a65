def longest_trip(n: int, edges: list[list[int]]) -> int:
    degree, neighbours, height = [0] * n, [0] * n, [0] * n
    for u, v in edges:
        degree[u] += 1
        degree[v] += 1
        neighbours[u] ^= v
        neighbours[v] ^= u
    best = 0
    leaves = [town for town in range(n) if degree[town] == 1]
    while leaves:
        leaf = leaves.pop()
        if degree[leaf] == 0:
            continue
        parent = neighbours[leaf]
        best = max(best, height[parent] + height[leaf] + 1)
        height[parent] = max(height[parent], height[leaf] + 1)
        neighbours[parent] ^= leaf
        degree[parent] -= 1
        if degree[parent] == 1:
            leaves.append(parent)
    return best
