def solve(coins: list[int], amount: int) -> int:
    """Always takes the largest coin that still fits."""
    used = 0
    for coin in sorted(coins, reverse=True):
        used += amount // coin
        amount %= coin
    return used if amount == 0 else -1
