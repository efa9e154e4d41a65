def count_lamps(grid: list[list[int]]) -> list[list[int]]:
    def lamp(row, column):
        try:
            return grid[row][column]
        except IndexError:
            return 0

    return [
        [lamp(r - 1, c) + lamp(r + 1, c) + lamp(r, c - 1) + lamp(r, c + 1) for c in range(len(grid[0]))]
        for r in range(len(grid))
    ]
