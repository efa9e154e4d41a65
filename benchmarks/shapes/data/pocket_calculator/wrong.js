const text = require("fs").readFileSync(0, "utf8").trim();
let outer = 1;
let sign = 1;
let total = 0;
for (const c of text) {
  if (c === "+") sign = outer;
  else if (c === "-") sign = -outer;
  else if (c === "(") outer = sign;
  else if (c === ")") outer = 1;
  else total += sign * Number(c);
}
console.log(total);
