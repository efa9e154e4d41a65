/**
 * @param {number[]} songs
 * @return {number}
 */
var longestFreshRun = function (songs) {
  let best = 0;
  for (let start = 0; start + best < songs.length; start++) {
    const seen = new Set();
    for (let i = start; i < songs.length && !seen.has(songs[i]); i++) seen.add(songs[i]);
    best = Math.max(best, seen.size);
  }
  return best;
};
