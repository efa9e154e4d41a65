function count_islands(grid) {
  const cells = grid.map((row) => row.split(""));
  let islands = 0;
  for (let r = 0; r < cells.length; r++) {
    for (let c = 0; c < cells[r].length; c++) {
      if (cells[r][c] !== "1") continue;
      islands++;
      const stack = [[r, c]];
      while (stack.length > 0) {
        const [y, x] = stack.pop();
        if (y >= cells.length || cells[y][x] !== "1") continue;
        cells[y][x] = "0";
        stack.push([y + 1, x], [y, x + 1]);
      }
    }
  }
  return islands;
}
