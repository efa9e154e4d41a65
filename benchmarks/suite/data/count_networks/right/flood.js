function count_networks(n, cables) {
  const near = Array.from({ length: n }, () => []);
  for (const [a, b] of cables) {
    near[a].push(b);
    near[b].push(a);
  }
  const seen = new Uint8Array(n);
  let networks = 0;
  for (let start = 0; start < n; start++) {
    if (seen[start]) continue;
    networks++;
    const stack = [start];
    while (stack.length > 0) {
      const computer = stack.pop();
      if (seen[computer]) continue;
      seen[computer] = 1;
      for (const other of near[computer]) stack.push(other);
    }
  }
  return networks;
}
