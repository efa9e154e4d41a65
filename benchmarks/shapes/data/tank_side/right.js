var tankSide = function (volume) {
  let side = 0;
  for (let step = 64; step > 2e-4; step /= 2) {
    if ((side + step) ** 3 <= volume) side += step;
  }
  return side;
};
