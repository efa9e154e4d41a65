def editDistance(source, target):
    previous = list(range(len(target) + 1))
    for i, a in enumerate(source, 1):
        row = [i]
        for j, b in enumerate(target):
            row.append(previous[j] if a == b else 1 + min(previous[j], previous[j + 1], row[j]))
        previous = row
    return previous[-1]
