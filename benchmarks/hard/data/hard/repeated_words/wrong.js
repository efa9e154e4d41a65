function countRepeats(words) {
  const seen = {};
  let repeats = 0;
  for (const word of words) {
    if (seen[word]) repeats++;
    seen[word] = true;
  }
  return repeats;
}
