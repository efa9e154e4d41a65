var keepSingles = function (nums) {
  let k = 0;
  for (let from = 0, to = 0; from < nums.length; from = to) {
    while (to < nums.length && nums[to] === nums[from]) to++;
    if (to - from === 1) nums[k++] = nums[from];
  }
  nums.fill(0, k);
  return k;
};
