from itertools import accumulate

n, q = map(int, input().split())
totals = [0, *accumulate(map(int, input().split()))]
for _ in range(q):
    kind, *numbers = input().split()
    first, second = map(int, numbers)
    if kind == "sum":
        print(totals[second] - totals[first - 1])
    else:
        change = second - (totals[first] - totals[first - 1])
        totals[first:] = [total + change for total in totals[first:]]
