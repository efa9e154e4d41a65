function count_networks(n, cables) {
  const parent = Array.from({ length: n }, (_, i) => i);
  function find(x) {
    while (parent[x] !== x) {
      parent[x] = parent[parent[x]];
      x = parent[x];
    }
    return x;
  }
  for (const [a, b] of cables) {
    if (find(a) !== find(b)) parent[a] = find(b);
  }
  return parent.filter((p, i) => p === i).length;
}
