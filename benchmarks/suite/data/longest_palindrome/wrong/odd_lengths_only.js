function longest_palindrome(s) {
  let best = "";
  for (let i = 0; i < s.length; i++) {
    let radius = 0;
    while (i - radius > 0 && s[i - radius - 1] === s[i + radius + 1]) radius++;
    if (2 * radius + 1 > best.length) best = s.slice(i - radius, i + radius + 1);
  }
  return best;
}
