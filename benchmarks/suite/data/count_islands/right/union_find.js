function count_islands(grid) {
  const width = grid[0].length;
  const parent = Array.from({ length: grid.length * width }, (_, i) => i);
  const find = (x) => {
    while (parent[x] !== x) {
      parent[x] = parent[parent[x]];
      x = parent[x];
    }
    return x;
  };
  let islands = 0;
  const join = (a, b) => {
    const [x, y] = [find(a), find(b)];
    if (x !== y) {
      parent[x] = y;
      islands--;
    }
  };
  grid.forEach((row, r) => {
    for (let c = 0; c < width; c++) {
      if (row[c] !== "1") continue;
      islands++;
      if (c > 0 && row[c - 1] === "1") join(r * width + c, r * width + c - 1);
      if (r > 0 && grid[r - 1][c] === "1") join(r * width + c, (r - 1) * width + c);
    }
  });
  return islands;
}
