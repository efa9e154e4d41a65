function kth_smallest(nums, k) {
  const ordered = [...nums].sort();
  return ordered[k - 1];
}
