function kth_smallest(nums, k) {
  let low = -1e9;
  let high = 1e9;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    let atMost = 0;
    for (const value of nums) if (value <= middle) atMost++;
    if (atMost >= k) high = middle;
    else low = middle + 1;
  }
  return low;
}
