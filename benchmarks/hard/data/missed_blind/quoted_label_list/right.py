def count_labels(job):
    count = 1
    quoted = skip = False
    for ch in job:
        if skip:
            skip = False
        elif ch == "~":
            skip = True
        elif ch == "'":
            quoted = not quoted
        elif ch == "," and not quoted:
            count += 1
    return count
