BLOCK = 4096


def contains(log, word):
    for start in range(0, len(log), BLOCK):
        block = log[start : start + BLOCK + len(word) - 1]
        if word in block:
            return True
    return False
