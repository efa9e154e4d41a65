function longest_trip(n, edges) {
  const near = Array.from({ length: n }, () => []);
  for (const [u, v] of edges) {
    near[u].push(v);
    near[v].push(u);
  }
  const farthest = (start) => {
    const distance = new Array(n).fill(-1);
    distance[start] = 0;
    const queue = [start];
    for (const town of queue) {
      for (const other of near[town]) {
        if (distance[other] === -1) {
          distance[other] = distance[town] + 1;
          queue.push(other);
        }
      }
    }
    return { town: queue[n - 1], roads: distance[queue[n - 1]] };
  };
  return farthest(farthest(0).town).roads;
}
