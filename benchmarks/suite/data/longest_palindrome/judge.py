def is_legal(s):
    return type(s) is str and 1 <= len(s) <= 1000 and all("a" <= letter <= "z" for letter in s)


def is_right(s, answer):
    if type(answer) is not str or answer not in s or answer != answer[::-1]:
        return False
    # Any longer palindrome has one of these two lengths at its centre.
    longer = (s[i : i + size] for size in (len(answer) + 1, len(answer) + 2) for i in range(len(s) - size + 1))
    return not any(part == part[::-1] for part in longer)
