def count_lamps(grid: list[list[int]]) -> list[list[int]]:
    lamps = [(r, c) for r, row in enumerate(grid) for c, cell in enumerate(row) if cell]
    return [
        [sum(abs(r - y) + abs(c - x) == 1 for y, x in lamps) for c in range(len(row))] for r, row in enumerate(grid)
    ]
