from collections import defaultdict


def is_legal(words):
    return (
        type(words) is list
        and 1 <= len(words) <= 10**4
        and all(type(word) is str and 1 <= len(word) <= 40 for word in words)
        and all("a" <= letter <= "z" for word in words for letter in word)
    )


def is_right(words, answer):
    if not isinstance(answer, list | tuple) or not all(isinstance(group, list | tuple) for group in answer):
        return False
    if any(type(word) is not str for group in answer for word in group):
        return False
    groups = defaultdict(list)
    for word in words:
        groups[tuple(sorted(word))].append(word)
    return sorted(map(sorted, answer)) == sorted(map(sorted, groups.values()))
