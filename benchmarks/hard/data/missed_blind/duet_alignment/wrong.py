def least_discord(alto, tenor):
    memo = [[0] * len(tenor) for _ in alto]

    def cost(i, j):
        if memo[i][j]:
            return memo[i][j]
        if i and j:
            before = min(cost(i - 1, j - 1), cost(i - 1, j), cost(i, j - 1))
        elif i:
            before = cost(i - 1, j)
        elif j:
            before = cost(i, j - 1)
        else:
            before = 0
        memo[i][j] = before + abs(alto[i] - tenor[j])
        return memo[i][j]

    return cost(len(alto) - 1, len(tenor) - 1)
