function compareSerials(a, b) {
  const first = BigInt(a);
  const second = BigInt(b);
  if (first === second) return 0;
  return first < second ? -1 : 1;
}
