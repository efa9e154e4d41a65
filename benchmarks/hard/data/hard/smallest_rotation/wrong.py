def smallest_rotation(s):
    rotations = {s[at:] + s[:at] for at in range(len(s))}
    return min(rotations)
