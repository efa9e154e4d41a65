def is_legal(coins, amount):
    return (
        type(coins) is list
        and 1 <= len(coins) <= 12
        and all(type(coin) is int and 1 <= coin <= 1000 for coin in coins)
        and len(set(coins)) == len(coins)
        and type(amount) is int
        and 0 <= amount <= 10**4
    )


def is_right(coins, amount, answer):
    fewest = {0: 0}
    for total in range(1, amount + 1):
        if options := [fewest[total - coin] for coin in coins if total - coin in fewest]:
            fewest[total] = min(options) + 1
    return answer == fewest.get(amount, -1)
