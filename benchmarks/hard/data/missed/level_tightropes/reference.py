def level_tightropes(heights):
    n = len(heights)
    return sum(
        heights[i] == heights[j] and all(h < heights[i] for h in heights[i + 1:j])
        for i in range(n)
        for j in range(i + 1, n)
    )
