def returning_badges(badges):
    ordered = sorted(badges)
    return sum(a == b for a, b in zip(ordered, ordered[1:]))
