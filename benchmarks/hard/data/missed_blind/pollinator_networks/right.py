def count_networks(visits):
    links = {}
    for bee, flower in visits:
        a, b = f"b{bee}", f"f{flower}"
        links.setdefault(a, []).append(b)
        links.setdefault(b, []).append(a)
    count = 0
    while links:
        count += 1
        stack = links.popitem()[1]
        while stack:
            stack.extend(links.pop(stack.pop(), ()))
    return count
