function countOccurrences(text, pattern) {
  const s = `${pattern}#${text}`;
  const z = new Int32Array(s.length);
  let count = 0;
  for (let i = 1, left = 0, right = 0; i < s.length; i++) {
    if (i < right) z[i] = Math.min(right - i, z[i - left]);
    while (i + z[i] < s.length && s[z[i]] === s[i + z[i]]) z[i]++;
    if (i + z[i] > right) {
      left = i;
      right = i + z[i];
    }
    if (z[i] === pattern.length) count++;
  }
  return count;
}
