function best_average(temps, k) {
  const prefix = [0];
  for (const value of temps) prefix.push(prefix[prefix.length - 1] + value);
  const sums = prefix.slice(k).map((total, i) => total - prefix[i]);
  return Math.max(...sums) / k;
}
