function groupAlike(words: string[]): string[][] {
  const groups = new Map<number, string[]>();
  for (const word of words) {
    let mask = 0;
    for (const letter of word) mask ^= 1 << (letter.charCodeAt(0) - 97);
    if (!groups.has(mask)) groups.set(mask, []);
    groups.get(mask)!.push(word);
  }
  return [...groups.values()];
}
