function autocomplete_keystrokes(words) {
  const known = Object.create(null);
  let total = 0;
  for (const word of words) {
    if (known[word]) {
      total += Math.min(2, word.length);
    } else {
      total += word.length;
      known[word] = true;
    }
  }
  return total;
}
