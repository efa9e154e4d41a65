function next_lineup(order) {
  const next = order.slice();
  let i = next.length - 2;
  while (i >= 0 && next[i] > next[i + 1]) i--;
  if (i >= 0) {
    let j = next.length - 1;
    while (next[j] < next[i]) j--;
    [next[i], next[j]] = [next[j], next[i]];
  }
  return next.slice(0, i + 1).concat(next.slice(i + 1).reverse());
}
