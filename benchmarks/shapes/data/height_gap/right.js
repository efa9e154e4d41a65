var findPosts = function (heights, gap) {
  const seen = new Map();
  for (let i = heights.length - 1; i >= 0; i--) {
    if (seen.has(heights[i] + gap)) return [i, seen.get(heights[i] + gap)];
    if (seen.has(heights[i] - gap)) return [seen.get(heights[i] - gap), i];
    seen.set(heights[i], i);
  }
  return [];
};
