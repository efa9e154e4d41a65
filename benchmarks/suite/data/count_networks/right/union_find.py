def count_networks(n, cables):
    parent = list(range(n))
    size = [1] * n

    def find(x):
        while parent[x] != x:
            parent[x] = parent[parent[x]]
            x = parent[x]
        return x

    for a, b in cables:
        x, y = find(a), find(b)
        if x != y:
            if size[x] > size[y]:
                x, y = y, x
            parent[x] = y
            size[y] += size[x]
    return sum(parent[x] == x for x in range(n))
