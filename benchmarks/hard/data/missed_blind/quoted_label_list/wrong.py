def count_labels(job):
    count = 1
    quoted = False
    for i, ch in enumerate(job):
        if ch == "'":
            escaped = i >= 2 and job[i - 1] == "~" and job[i - 2] != "~"
            if not escaped:
                quoted = not quoted
        elif ch == "," and not quoted:
            count += 1
    return count
