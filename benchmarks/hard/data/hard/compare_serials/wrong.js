function compareSerials(a, b) {
  const first = Number(a);
  const second = Number(b);
  if (first === second) return 0;
  return first < second ? -1 : 1;
}
