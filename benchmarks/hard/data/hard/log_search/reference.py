def contains(log, word):
    return word in log
