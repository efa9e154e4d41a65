def count_networks(visits):
    parent = {}

    def find(x):
        parent.setdefault(x, x)
        while parent[x] != x:
            parent[x] = parent[parent[x]]
            x = parent[x]
        return x

    for bee, flower in visits:
        a, b = find(bee), find(flower + 50000)
        parent[a] = b
    return sum(x == p for x, p in parent.items())
