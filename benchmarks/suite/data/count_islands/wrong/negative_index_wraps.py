from collections import deque


def count_islands(grid: list[str]) -> int:
    cells = [list(row) for row in grid]
    rows, columns = len(cells), len(cells[0])
    islands = 0
    for r in range(rows):
        for c in range(columns):
            if cells[r][c] != "1":
                continue
            islands += 1
            cells[r][c] = "0"
            queue = deque([(r, c)])
            while queue:
                y, x = queue.popleft()
                for ny, nx in ((y + 1, x), (y - 1, x), (y, x + 1), (y, x - 1)):
                    if ny < rows and nx < columns and cells[ny][nx] == "1":
                        cells[ny][nx] = "0"
                        queue.append((ny, nx))
    return islands
