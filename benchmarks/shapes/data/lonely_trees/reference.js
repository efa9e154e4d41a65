const [, , ...rows] = require("fs").readFileSync("/dev/stdin", "utf8").trim().split(/\s+/);
let lonely = 0;
rows.forEach((row, i) => {
  [...row].forEach((cell, j) => {
    const around = [row[j - 1], row[j + 1], rows[i - 1]?.[j], rows[i + 1]?.[j]];
    if (cell === "#" && !around.includes("#")) lonely++;
  });
});
console.log(lonely);
