import random


def cheapest_fares(fares, k):
    total = 0
    while True:
        pivot = random.choice(fares)
        low = [x for x in fares if x < pivot]
        high = [x for x in fares if x > pivot]
        same = len(fares) - len(low) - len(high)
        if k <= len(low):
            fares = low
        elif k <= len(low) + same:
            return total + sum(low) + (k - len(low)) * pivot
        else:
            total += sum(low) + same * pivot
            k -= len(low) + same
            fares = high
