def smallest_rotation(s):
    twice, i, j, matched = s + s, 0, 1, 0
    while j < len(s) and matched < len(s):
        if twice[i + matched] == twice[j + matched]:
            matched += 1
        elif twice[i + matched] < twice[j + matched]:
            j, matched = j + matched + 1, 0
        else:
            i = max(i + matched + 1, j)
            j, matched = i + 1, 0
    return twice[i : i + len(s)]
