def longest_absence(tags):
    days = sorted(range(len(tags)), key=tags.__getitem__)
    return max((j - i for i, j in zip(days, days[1:]) if tags[i] == tags[j]), default=0)
