function buildOrder(n, rules) {
  const needs = Array.from({ length: n }, () => new Set());
  for (const [a, b] of rules) needs[b].add(a);
  const onPath = new Array(n).fill(false);
  const built = new Set();

  function visit(current) {
    if (onPath[current]) return false;
    onPath[current] = true;
    for (const earlier of needs[current]) {
      if (!visit(earlier)) return false;
    }
    onPath[current] = false;
    built.add(current);
    return true;
  }

  for (let i = 0; i < n; i++) {
    if (!built.has(i) && !visit(i)) return [];
  }
  return [...built];
}
