"""Depth-first search, which explores a cell again whenever it finds a shorter route."""

import sys

SQUARE = [(down, right) for down in range(-2, 3) for right in range(-2, 3)]
JUMPS = [(down, right) for down, right in SQUARE if down**2 + right**2 >= 5]
NEIGHBOURS = [(down, right) for down, right in SQUARE if down**2 + right**2 in (1, 2)]


def fewest_steps(maze: list[str]) -> int:
    height, width = len(maze), len(maze[0])
    best = [[height * width] * width for _ in maze]
    answer = -1
    stack = [(0, 0, 0)]
    while stack:
        row, column, steps = stack.pop()
        if steps >= best[row][column]:
            continue
        best[row][column] = steps
        if maze[row][column] == "@":
            answer = steps
            continue
        for down, right in JUMPS + NEIGHBOURS if maze[row][column] == "*" else JUMPS:
            y, x = row + down, column + right
            if 0 <= y < height and 0 <= x < width and maze[y][x] != "#":
                stack.append((y, x, steps + 1))
    return answer


print(fewest_steps(sys.stdin.read().split()[2:]))
