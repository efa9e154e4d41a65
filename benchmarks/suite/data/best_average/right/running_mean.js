function best_average(temps, k) {
  let mean = 0;
  let best = -Infinity;
  temps.forEach((value, i) => {
    mean += (value - (i >= k ? temps[i - k] : 0)) / k;
    if (i >= k - 1 && mean > best) best = mean;
  });
  return best;
}
