function best_average(temps, k) {
  let best = Number.MIN_VALUE;
  let sum = 0;
  for (let i = 0; i < temps.length; i++) {
    sum += temps[i];
    if (i >= k) sum -= temps[i - k];
    if (i >= k - 1) best = Math.max(best, sum);
  }
  return best / k;
}
