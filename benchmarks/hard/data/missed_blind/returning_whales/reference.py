def longest_absence(tags):
    best = 0
    for i in range(len(tags)):
        for j in range(i + 1, len(tags)):
            if tags[i] == tags[j]:
                best = max(best, j - i)
                break
    return best
