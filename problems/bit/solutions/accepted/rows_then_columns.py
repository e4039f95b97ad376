"""Manhattan distance separates by axis: spread along the rows, then the columns."""

import sys
from collections.abc import Iterable


def spread(distances: Iterable[int]) -> list[int]:
    line = list(distances)
    for _ in range(2):
        for at in range(1, len(line)):
            line[at] = min(line[at], line[at - 1] + 1)
        line.reverse()
    return line


def main() -> None:
    height, width, *bitmap = sys.stdin.read().split()
    far = int(height) + int(width)
    rows = [spread(0 if pixel == "1" else far for pixel in row) for row in bitmap]
    columns = [spread(column) for column in zip(*rows, strict=True)]
    lines = [" ".join(map(str, row)) for row in zip(*columns, strict=True)]
    print("\n".join(lines))


main()
