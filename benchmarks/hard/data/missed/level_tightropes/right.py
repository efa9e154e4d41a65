def level_tightropes(heights):
    stack = []
    ropes = 0
    for height in heights:
        while stack and stack[-1] < height:
            stack.pop()
        if stack and stack[-1] == height:
            ropes += 1
        else:
            stack.append(height)
    return ropes
