def count_networks(visits):
    groups = []
    for bee, flower in visits:
        pair = {("bee", bee), ("flower", flower)}
        joined = pair.union(*(g for g in groups if g & pair))
        groups = [g for g in groups if not g & pair] + [joined]
    return len(groups)
