def countRepeats(words):
    return len(words) - len(set(words))
