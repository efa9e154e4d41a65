def returning_badges(badges):
    size = 20011
    table = [[] for _ in range(size)]
    repeats = 0
    for badge in badges:
        bucket = table[badge % size]
        if badge in bucket:
            repeats += 1
        else:
            bucket.append(badge)
    return repeats
