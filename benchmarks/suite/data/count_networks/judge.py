def is_legal(n, cables):
    return (
        type(n) is int
        and 1 <= n <= 10**5
        and type(cables) is list
        and len(cables) <= 10**5
        and all(isinstance(cable, list | tuple) and len(cable) == 2 for cable in cables)
        and all(type(computer) is int and 0 <= computer < n for cable in cables for computer in cable)
    )


def is_right(n, cables, answer):
    network = [[computer] for computer in range(n)]
    count = n
    for a, b in cables:
        if network[a] is not network[b]:
            small, large = sorted((network[a], network[b]), key=len)
            large += small
            for computer in small:
                network[computer] = large
            count -= 1
    return answer == count
