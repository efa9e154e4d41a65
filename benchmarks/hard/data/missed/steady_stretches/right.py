def steady_stretches(readings):
    last = None
    run = 1
    total = 0
    for a, b in zip(readings, readings[1:]):
        run = run + 1 if b - a == last else 1
        last = b - a
        total += run
    return total
