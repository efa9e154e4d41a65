INF = 10**4


def solve(coins: list[int], amount: int) -> int:
    dp = [0] + [INF] * amount
    for coin in coins:
        for total in range(coin, amount + 1):
            dp[total] = min(dp[total], dp[total - coin] + 1)
    return dp[amount] if dp[amount] < INF else -1
