def can_split_chapters(pages, low, high):
    memo = {}

    def solve(start):
        if start == len(pages):
            return True
        if start in memo:
            return memo[start]
        total = 0
        possible = False
        for end in range(start, len(pages)):
            total += pages[end]
            if total > high:
                break
            if total >= low and solve(end + 1):
                possible = True
                break
        memo[start] = possible
        return possible

    return solve(0)
