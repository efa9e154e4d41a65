function evaluate(tokens) {
  const operators = new Map([
    ["+", (a, b) => a + b],
    ["-", (a, b) => a - b],
    ["*", (a, b) => a * b],
    ["/", (a, b) => a / b],
  ]);
  const stack = [];
  for (const token of tokens) {
    stack.push(operators.has(token) ? operators.get(token)(...stack.splice(-2)) : BigInt(token));
  }
  return Number(stack[0]);
}
