def mergeBookings(intervals):
    ordered = sorted(intervals)
    merged = []
    low, high = ordered[0]
    for start, end in ordered[1:]:
        if start > high:
            merged.append([low, high])
            low = start
        high = max(high, end)
    merged.append([low, high])
    return merged
