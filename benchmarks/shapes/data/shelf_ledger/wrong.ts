import * as fs from "fs";

const lines: string[] = fs.readFileSync(0, "utf8").trim().split("\n");
const a: number[] = [0, ...lines[1].split(" ").map(Number)];
const tree: number[] = a.map(() => 0);

function add(i: number, change: number): void {
  for (; i < tree.length; i += i & -i) tree[i] += change;
}

function upTo(i: number): number {
  return i === 0 ? 0 : tree[i] + upTo(i & (i - 1));
}

for (let i = 1; i < a.length; i++) add(i, a[i]);
for (const line of lines.slice(2)) {
  const [kind, first, second] = line.split(" ");
  if (kind === "set") add(+first, +second - a[+first]);
  else console.log(upTo(+second) - upTo(+first - 1));
}
