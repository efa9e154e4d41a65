def countOccurrences(text, pattern):
    fallback = [-1]
    matched = -1
    for letter in pattern:
        while matched >= 0 and pattern[matched] != letter:
            matched = fallback[matched]
        matched += 1
        fallback.append(matched)
    count = matched = 0
    for letter in text:
        while matched >= 0 and pattern[matched] != letter:
            matched = fallback[matched]
        matched += 1
        if matched == len(pattern):
            count += 1
            matched = fallback[matched]
    return count
