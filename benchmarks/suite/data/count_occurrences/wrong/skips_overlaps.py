def countOccurrences(text, pattern):
    count = 0
    position = text.find(pattern)
    while position != -1:
        count += 1
        position = text.find(pattern, position + len(pattern))
    return count
