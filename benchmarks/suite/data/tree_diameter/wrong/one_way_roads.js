function longest_trip(n, edges) {
  const children = Array.from({ length: n }, () => []);
  for (const [u, v] of edges) children[u].push(v);
  const order = [0];
  for (const town of order) {
    for (const child of children[town]) order.push(child);
  }
  const height = new Array(n).fill(0);
  let best = 0;
  for (const town of order.reverse()) {
    for (const child of children[town]) {
      best = Math.max(best, height[town] + height[child] + 1);
      height[town] = Math.max(height[town], height[child] + 1);
    }
  }
  return best;
}
