def is_legal(source, target):
    return all(
        type(word) is str and len(word) <= 500 and all("a" <= letter <= "z" for letter in word)
        for word in (source, target)
    )


def is_right(source, target, answer):
    cost = [[i + j for j in range(len(target) + 1)] for i in range(len(source) + 1)]
    for i, a in enumerate(source):
        for j, b in enumerate(target):
            cost[i + 1][j + 1] = min(cost[i][j + 1] + 1, cost[i + 1][j] + 1, cost[i][j] + (a != b))
    return answer == cost[-1][-1]
