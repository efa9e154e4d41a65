const [n, x, ...places] = require("fs").readFileSync(0, "utf8").trim().split(/\s+/).map(Number);
let last = 0;
let best = 0;
for (const place of Int32Array.from(places).sort()) {
  best = Math.max(best, place - last);
  last = place;
}
console.log(Math.max(best, x - last));
