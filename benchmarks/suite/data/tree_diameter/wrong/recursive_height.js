function longest_trip(n, edges) {
  const graph = Array.from({ length: n }, () => []);
  for (const [u, v] of edges) {
    graph[u].push(v);
    graph[v].push(u);
  }
  let best = 0;

  function height(town, parent) {
    let tallest = 0;
    for (const other of graph[town]) {
      if (other === parent) continue;
      const branch = height(other, town) + 1;
      best = Math.max(best, tallest + branch);
      tallest = Math.max(tallest, branch);
    }
    return tallest;
  }

  height(0, -1);
  return best;
}
