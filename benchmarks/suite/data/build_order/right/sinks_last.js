function buildOrder(n, rules) {
  const before = Array.from({ length: n }, () => []);
  const dependents = new Array(n).fill(0);
  for (const [a, b] of rules) {
    before[b].push(a);
    dependents[a]++;
  }
  const order = [];
  while (order.length < n) {
    const sink = dependents.indexOf(0);
    if (sink === -1) return [];
    dependents[sink] = -1;
    for (const earlier of before[sink]) dependents[earlier]--;
    order.push(sink);
  }
  return order.reverse();
}
