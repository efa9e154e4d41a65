def solve(coins: list[int], amount: int) -> int:
    """Tries every total that one coin can make, then two coins, and so on."""
    totals, used = {0}, 0
    seen = set(totals)
    while totals:
        if amount in totals:
            return used
        totals = {total + coin for total in totals for coin in coins if total + coin <= amount} - seen
        seen |= totals
        used += 1
    return -1
