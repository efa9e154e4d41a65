def is_legal(text, pattern):
    return (
        type(text) is str
        and type(pattern) is str
        and 1 <= len(text) <= 3 * 10**5
        and 1 <= len(pattern) <= 10**5
        and all("a" <= letter <= "z" for letter in text + pattern)
    )


def is_right(text, pattern, answer):
    joined = pattern + "#" + text
    borders = [0]
    for letter in joined[1:]:
        size = borders[-1]
        while size and joined[size] != letter:
            size = borders[size - 1]
        borders.append(size + (joined[size] == letter))
    return answer == borders.count(len(pattern))
