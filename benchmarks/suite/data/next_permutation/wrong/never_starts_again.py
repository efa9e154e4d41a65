def next_lineup(order: list[int]) -> list[int]:
    result = list(order)
    for i in range(len(result) - 2, -1, -1):
        if result[i] < result[i + 1]:
            j = len(result) - 1
            while result[j] < result[i]:
                j -= 1
            result[i], result[j] = result[j], result[i]
            result[i + 1 :] = reversed(result[i + 1 :])
            break
    return result
