def wait_for_higher_tide(tides):
    n = len(tides)
    waits = [0] * n
    highest = -1
    for i in range(n - 1, -1, -1):
        if tides[i] >= highest:
            highest = tides[i]
        elif tides[i] == tides[i + 1]:
            waits[i] = waits[i + 1] + 1
        else:
            j = i + 1
            while tides[j] <= tides[i]:
                j += 1
            waits[i] = j - i
    return waits
