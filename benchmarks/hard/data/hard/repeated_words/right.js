function countRepeats(words) {
  const seen = Object.create(null);
  let repeats = 0;
  for (const word of words) {
    if (seen[word]) repeats++;
    seen[word] = true;
  }
  return repeats;
}
