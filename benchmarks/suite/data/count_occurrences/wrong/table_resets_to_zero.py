def countOccurrences(text, pattern):
    table = [0] * len(pattern)
    length = 0
    for i in range(1, len(pattern)):
        if pattern[i] != pattern[length]:
            length = 0
        if pattern[i] == pattern[length]:
            length += 1
        table[i] = length
    count = j = 0
    for letter in text:
        while j > 0 and letter != pattern[j]:
            j = table[j - 1]
        if letter == pattern[j]:
            j += 1
        if j == len(pattern):
            count += 1
            j = table[j - 1]
    return count
