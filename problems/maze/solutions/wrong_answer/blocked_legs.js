// Follows xiangqi too closely: a trap on the way blocks a jump.
"use strict";

function fewestSteps(maze) {
  const seen = maze.map((row) => new Uint8Array(row.length));
  seen[0][0] = 1;
  const queue = [[0, 0, 0]];
  for (const [row, column, steps] of queue) {
    if (maze[row][column] === "@") return steps;
    for (let down = -2; down <= 2; down++) {
      for (let right = -2; right <= 2; right++) {
        const y = row + down;
        const x = column + right;
        if (y < 0 || y >= maze.length || x < 0 || x >= maze[0].length) continue;
        if (maze[y][x] === "#" || seen[y][x]) continue;
        const length = down * down + right * right;
        const leg = maze[row + Math.trunc(down / 2)][column + Math.trunc(right / 2)];
        if (length >= 5 ? leg !== "#" : length <= 2 && maze[row][column] === "*") {
          seen[y][x] = 1;
          queue.push([y, x, steps + 1]);
        }
      }
    }
  }
  return -1;
}

const words = require("fs").readFileSync(0, "utf8").trim().split(/\s+/);
console.log(String(fewestSteps(words.slice(2))));
