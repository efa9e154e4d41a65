def least_discord(alto, tenor):
    inf = float("inf")
    above = [0] + [inf] * len(tenor)
    for a in alto:
        row = [inf]
        for j, t in enumerate(tenor):
            row.append(abs(a - t) + min(above[j], above[j + 1], row[j]))
        above = row
    return above[-1]
