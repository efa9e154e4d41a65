def count_networks(n, cables):
    parent = list(range(n))

    def find(x):
        while parent[x] != x:
            parent[x] = parent[parent[x]]
            x = parent[x]
        return x

    for a, b in cables:
        root_a, root_b = find(a), find(b)
        parent[root_b] = root_a
    return len(set(parent))
