def largest_side(tiles):
    low, high = 0, tiles + 1
    while high - low > 1:
        middle = (low + high) // 2
        if middle * middle <= tiles:
            low = middle
        else:
            high = middle
    return low
