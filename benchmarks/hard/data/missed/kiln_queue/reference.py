def kiln_queue(minutes):
    n = len(minutes)
    return sum(m * (n - i) for i, m in enumerate(sorted(minutes)))
