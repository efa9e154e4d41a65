def longest_palindrome(s: str) -> str:
    best = ""
    for end in range(1, len(s) + 1):
        for size in (len(best) + 2, len(best) + 1):
            if size <= end and (part := s[end - size : end]) == part[::-1]:
                best = part
                break
    return best
