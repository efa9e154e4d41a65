def wait_for_higher_tide(tides):
    waits = [0] * len(tides)
    stack = []
    for day, tide in enumerate(tides):
        while stack and tides[stack[-1]] < tide:
            earlier = stack.pop()
            waits[earlier] = day - earlier
        stack.append(day)
    return waits
