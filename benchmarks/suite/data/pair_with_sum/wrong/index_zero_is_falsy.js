function findPair(nums, target) {
  const seen = new Map();
  for (let i = 0; i < nums.length; i++) {
    const other = seen.get(target - nums[i]);
    if (other) return [other, i];
    seen.set(nums[i], i);
  }
  return [];
}
