// Follows the pointers as they are, and adjusts only the last one that it uses.
"use strict";

// Point i's pointer is numbers[i], since n comes first.
const numbers = require("fs").readFileSync(0, "utf8").trim().split(/\s+/).map(Number);
const n = numbers[0];
let best = n === 1 ? 0 : Infinity;
for (let at = 1, moves = 1; moves < best; at = numbers[at], moves++) {
  best = Math.min(best, moves + n - numbers[at]);
}
console.log(String(best));
