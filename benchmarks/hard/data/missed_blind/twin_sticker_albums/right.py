def matching_days(mia, leo):
    lead = [0] * (max(max(mia), max(leo)) + 1)
    days = uneven = 0
    for a, b in zip(mia, leo):
        for design, step in ((a, 1), (b, -1)):
            uneven -= lead[design] != 0
            lead[design] += step
            uneven += lead[design] != 0
        days += uneven == 0
    return days
