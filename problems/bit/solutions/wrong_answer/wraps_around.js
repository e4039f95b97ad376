// Keeps the bitmap in one flat array, and steps from the end of a row to the start of the next.
"use strict";

const [, m, ...rows] = require("fs").readFileSync(0, "utf8").trim().split(/\s+/);
const width = Number(m);
const distance = Array.from(rows.join(""), (pixel) => (pixel === "1" ? 0 : -1));
const queue = [...distance.keys()].filter((at) => distance[at] === 0);
for (const at of queue) {
  for (const next of [at - width, at + width, at - 1, at + 1]) {
    if (distance[next] === -1) {
      distance[next] = distance[at] + 1;
      queue.push(next);
    }
  }
}
const lines = rows.map((_, row) => distance.slice(row * width, (row + 1) * width).join(" "));
console.log(lines.join("\n"));
