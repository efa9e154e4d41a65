function mergeBookings(intervals) {
  const starts = intervals.map((pair) => pair[0]).sort((a, b) => a - b);
  const ends = intervals.map((pair) => pair[1]).sort((a, b) => a - b);
  const periods = [];
  let first = 0;
  for (let i = 0; i < starts.length; i++) {
    if (i === starts.length - 1 || starts[i + 1] > ends[i]) {
      periods.push([starts[first], ends[i]]);
      first = i + 1;
    }
  }
  return periods;
}
