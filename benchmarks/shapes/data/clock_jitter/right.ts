export function jitter(times: readonly number[]): number {
  const average = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
  const offsets = times.map((time) => time - times[0]);
  const mean = average(offsets);
  return average(offsets.map((offset) => (offset - mean) ** 2));
}
