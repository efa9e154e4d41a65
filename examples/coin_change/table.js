// A correct solution, in another language than the reference: it survives.
function solve(coins, amount) {
  const fewest = [0];
  for (let total = 1; total <= amount; total++) {
    fewest[total] = Infinity;
    for (const coin of coins) {
      if (coin <= total) fewest[total] = Math.min(fewest[total], fewest[total - coin] + 1);
    }
  }
  return fewest[amount] === Infinity ? -1 : fewest[amount];
}
