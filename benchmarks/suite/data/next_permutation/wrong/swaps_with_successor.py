def next_lineup(order: list[int]) -> list[int]:
    result = list(order)
    i = len(result) - 2
    while i >= 0 and result[i] > result[i + 1]:
        i -= 1
    if i >= 0:
        j = result.index(result[i] + 1)
        result[i], result[j] = result[j], result[i]
    return result[: i + 1] + sorted(result[i + 1 :])
