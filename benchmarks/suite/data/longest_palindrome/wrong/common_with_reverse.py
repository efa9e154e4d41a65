def longest_palindrome(s: str) -> str:
    backwards = s[::-1]
    best = ""
    for start in range(len(s)):
        end = start + len(best) + 1
        while end <= len(s) and s[start:end] in backwards:
            best = s[start:end]
            end += 1
    return best
