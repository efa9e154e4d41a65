from bisect import bisect_right


def next_lineup(order: list[int]) -> list[int]:
    head = list(order)
    tail = [head.pop()]
    while head and head[-1] > tail[-1]:
        tail.append(head.pop())
    if head:
        place = bisect_right(tail, head[-1])
        head[-1], tail[place] = tail[place], head[-1]
    return head + tail
