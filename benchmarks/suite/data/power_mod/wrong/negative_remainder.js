function powerMod(base, exponent, modulus) {
  const m = BigInt(modulus);
  const power = (e) => {
    if (e === 0) return 1n % m;
    const half = power(e >> 1);
    return (half * half * (e & 1 ? BigInt(base) : 1n)) % m;
  };
  return Number(power(exponent));
}
