function powerMod(base, exponent, modulus) {
  const m = BigInt(modulus);
  let square = ((BigInt(base) % m) + m) % m;
  let result = 1n % m;
  for (let left = exponent; left > 0; left = Math.floor(left / 2)) {
    if (left % 2 === 1) result = (result * square) % m;
    square = (square * square) % m;
  }
  return Number(result);
}
