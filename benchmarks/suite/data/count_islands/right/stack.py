def count_islands(grid: list[str]) -> int:
    width = len(grid[0]) + 1
    cells = list("0" * width + "".join(row + "0" for row in grid) + "0" * width)
    islands = 0
    for start, cell in enumerate(cells):
        if cell == "1":
            islands += 1
            cells[start] = "0"
            stack = [start]
            while stack:
                here = stack.pop()
                for near in (here - 1, here + 1, here - width, here + width):
                    if cells[near] == "1":
                        cells[near] = "0"
                        stack.append(near)
    return islands
