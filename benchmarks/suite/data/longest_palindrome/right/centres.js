function longest_palindrome(s) {
  let best = "";
  for (let centre = 0; centre < 2 * s.length - 1; centre++) {
    let left = Math.floor(centre / 2);
    let right = Math.ceil(centre / 2);
    while (left >= 0 && right < s.length && s[left] === s[right]) {
      left--;
      right++;
    }
    if (right - left - 1 >= best.length) best = s.slice(left + 1, right);
  }
  return best;
}
