function commonestMark(marks: number[]): number {
  const count = (mark: number): number => marks.filter((each) => each === mark).length;
  return [...new Set(marks)].sort((a, b) => count(b) - count(a) || a - b)[0];
}
