function jitter(times) {
  let sum = 0;
  let squares = 0;
  for (const time of times) {
    sum += time;
    squares += time * time;
  }
  const mean = sum / times.length;
  return squares / times.length - mean * mean;
}
