coins = range(1, int(input()) + 1)
while len(coins) > 1:
    half = len(coins) // 2
    print("?", coins[0], coins[half], half, flush=True)
    coins = {"left": coins[:half], "right": coins[half : 2 * half], "equal": coins[2 * half :]}[input()]
print("!", coins[0], flush=True)
