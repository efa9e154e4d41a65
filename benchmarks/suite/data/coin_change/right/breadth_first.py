from collections import deque


def solve(coins: list[int], amount: int) -> int:
    used = {amount: 0}
    queue = deque([amount])
    while queue:
        left = queue.popleft()
        for coin in coins:
            if coin <= left and left - coin not in used:
                used[left - coin] = used[left] + 1
                queue.append(left - coin)
    return used.get(0, -1)
