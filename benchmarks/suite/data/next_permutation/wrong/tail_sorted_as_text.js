function next_lineup(order) {
  const result = [...order];
  let i = result.length - 2;
  while (i >= 0 && result[i] > result[i + 1]) i--;
  if (i >= 0) {
    const j = result.findLastIndex((shirt) => shirt > result[i]);
    [result[i], result[j]] = [result[j], result[i]];
  }
  const tail = result.splice(i + 1).sort();
  return result.concat(tail);
}
