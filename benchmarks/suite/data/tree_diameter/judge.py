def _distances(n, edges, start):
    near = [[] for _ in range(n)]
    for u, v in edges:
        near[u].append(v)
        near[v].append(u)
    distance, queue = {start: 0}, [start]
    for town in queue:
        for other in near[town]:
            if other not in distance:
                distance[other] = distance[town] + 1
                queue.append(other)
    return distance


def is_legal(n, edges):
    return (
        type(n) is int
        and 1 <= n <= 50_000
        and type(edges) is list
        and len(edges) == n - 1
        and all(isinstance(edge, list | tuple) and len(edge) == 2 for edge in edges)
        and all(type(town) is int and 0 <= town < n for edge in edges for town in edge)
        and len(_distances(n, edges, 0)) == n
    )


def is_right(n, edges, answer):
    distance = _distances(n, edges, 0)
    return answer == max(_distances(n, edges, max(distance, key=distance.get)).values())
