function powerMod(base, exponent, modulus) {
  let result = 1 % modulus;
  let factor = ((base % modulus) + modulus) % modulus;
  while (exponent > 0) {
    if (exponent & 1) result = (result * factor) % modulus;
    factor = (factor * factor) % modulus;
    exponent >>= 1;
  }
  return result;
}
