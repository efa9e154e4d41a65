from functools import cache


def can_split(s, words):
    known = set(words)

    @cache
    def splits(start):
        if start == len(s):
            return True
        for end in range(start + 1, min(len(s), start + 20) + 1):
            piece = s[start:end]
            if piece in known and splits(end):
                return True
        return False

    return splits(0)
