def can_split(s, words):
    reached = {0}
    for end in range(1, len(s) + 1):
        if any(s[start:end] in words for start in reached):
            reached.add(end)
    return len(s) in reached
