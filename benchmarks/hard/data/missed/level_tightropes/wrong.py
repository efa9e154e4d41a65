def level_tightropes(heights):
    last = {}
    ropes = 0
    for j, height in enumerate(heights):
        if height in last:
            for i in range(last[height] + 1, j):
                if heights[i] > height:
                    break
            else:
                ropes += 1
        last[height] = j
    return ropes
