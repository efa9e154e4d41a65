def count_islands(grid: list[str]) -> int:
    rows, columns = len(grid), len(grid[0])
    seen = set()

    def visit(r: int, c: int) -> None:
        if not (0 <= r < rows and 0 <= c < columns) or grid[r][c] == "0" or (r, c) in seen:
            return
        seen.add((r, c))
        visit(r + 1, c)
        visit(r - 1, c)
        visit(r, c + 1)
        visit(r, c - 1)

    islands = 0
    for r in range(rows):
        for c in range(columns):
            if grid[r][c] == "1" and (r, c) not in seen:
                islands += 1
                visit(r, c)
    return islands
