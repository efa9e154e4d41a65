def autocomplete_keystrokes(words):
    known = set()
    total = 0
    for word in words:
        total += min(2, len(word)) if word in known else len(word)
        known.add(word)
    return total
