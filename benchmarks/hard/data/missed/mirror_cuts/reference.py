def mirror_cuts(ribbon):
    return sum(ribbon[:i] == ribbon[:i][::-1] for i in range(1, len(ribbon) + 1))
