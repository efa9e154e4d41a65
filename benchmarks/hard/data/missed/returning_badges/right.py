import random


def returning_badges(badges):
    size = 20011
    table = [[] for _ in range(size)]
    prime = 2**61 - 1
    salt = random.randrange(1, prime)
    repeats = 0
    for badge in badges:
        bucket = table[badge * salt % prime % size]
        if badge in bucket:
            repeats += 1
        else:
            bucket.append(badge)
    return repeats
