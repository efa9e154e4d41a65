def is_legal(grid):
    return (
        type(grid) is list
        and 1 <= len(grid) <= 300
        and all(type(row) is str and 1 <= len(row) <= 300 and set(row) <= {"0", "1"} for row in grid)
        and len({len(row) for row in grid}) == 1
    )


def is_right(grid, answer):
    land = {(r, c) for r, row in enumerate(grid) for c, cell in enumerate(row) if cell == "1"}
    islands = 0
    while land:
        islands += 1
        shore = {land.pop()}
        while shore:
            shore = {near for r, c in shore for near in ((r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1))} & land
            land -= shore
    return answer == islands
