def cheapest_lodging(fees):
    recent = [0, None, None]
    for fee in fees:
        options = [c for c in recent if c is not None]
        if not options:
            return -1
        recent = [min(options) + fee if fee else None] + recent[:2]
    return min((c for c in recent if c is not None), default=-1)
