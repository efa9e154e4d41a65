function group_anagrams(words) {
  const groups = {};
  for (const word of words) {
    const key = [...word].reduce((hash, letter) => hash + letter.charCodeAt(0), 0);
    (groups[key] ??= []).push(word);
  }
  return Object.values(groups);
}
