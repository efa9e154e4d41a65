from collections import defaultdict, deque


def buildOrder(n, rules):
    graph = defaultdict(set)
    indegree = [0] * n
    for a, b in rules:
        graph[a].add(b)
        indegree[b] += 1
    queue = deque(module for module in range(n) if indegree[module] == 0)
    order = []
    while queue:
        module = queue.popleft()
        order.append(module)
        for later in graph[module]:
            indegree[later] -= 1
            if indegree[later] == 0:
                queue.append(later)
    return order if len(order) == n else []
