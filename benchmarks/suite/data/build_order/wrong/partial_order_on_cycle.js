function buildOrder(n, rules) {
  const graph = Array.from({ length: n }, () => []);
  const indegree = new Array(n).fill(0);
  for (const [a, b] of rules) {
    graph[a].push(b);
    indegree[b]++;
  }
  const order = [];
  for (let i = 0; i < n; i++) if (indegree[i] === 0) order.push(i);
  for (let head = 0; head < order.length; head++) {
    for (const next of graph[order[head]]) {
      if (--indegree[next] === 0) order.push(next);
    }
  }
  return order;
}
