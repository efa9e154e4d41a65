function longest_palindrome(s) {
  const n = s.length;
  if (n < 2) return s;
  const dp = Array.from({ length: n }, () => new Array(n).fill(false));
  let best = "";
  for (let i = n - 1; i >= 0; i--) {
    dp[i][i] = true;
    for (let j = i + 1; j < n; j++) {
      dp[i][j] = s[i] === s[j] && (j - i === 1 || dp[i + 1][j - 1]);
      if (dp[i][j] && j - i + 1 > best.length) best = s.slice(i, j + 1);
    }
  }
  return best;
}
