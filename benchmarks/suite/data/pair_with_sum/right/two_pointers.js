function findPair(nums, target) {
  const order = nums.map((_, i) => i).sort((i, j) => nums[i] - nums[j]);
  let low = 0;
  let high = nums.length - 1;
  while (low < high) {
    const sum = nums[order[low]] + nums[order[high]];
    if (sum === target) break;
    if (sum < target) low++;
    else high--;
  }
  return [order[low], order[high]].sort((i, j) => i - j);
}
