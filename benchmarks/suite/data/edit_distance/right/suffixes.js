function editDistance(source, target) {
  const m = target.length;
  const row = Array.from({ length: m + 1 }, (_, j) => m - j);
  for (let i = source.length - 1; i >= 0; i--) {
    let diagonal = row[m]++;
    for (let j = m - 1; j >= 0; j--) {
      const replace = diagonal + (source[i] === target[j] ? 0 : 1);
      diagonal = row[j];
      row[j] = Math.min(replace, row[j] + 1, row[j + 1] + 1);
    }
  }
  return row[0];
}
