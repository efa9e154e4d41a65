def is_legal(order):
    return (
        type(order) is list
        and 1 <= len(order) <= 10**5
        and all(type(shirt) is int for shirt in order)
        and sorted(order) == list(range(1, len(order) + 1))
    )


def is_right(order, answer):
    if not isinstance(answer, list | tuple):
        return False
    rises = [i for i in range(len(order) - 1) if order[i] < order[i + 1]]
    if not rises:
        return list(answer) == sorted(order)
    head, tail = order[: rises[-1]], order[rises[-1] :]
    chosen = min(shirt for shirt in tail if shirt > tail[0])
    return list(answer) == [*head, chosen, *sorted(set(tail) - {chosen})]
