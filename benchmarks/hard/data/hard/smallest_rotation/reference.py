def smallest_rotation(s):
    return min(s[at:] + s[:at] for at in range(len(s)))
