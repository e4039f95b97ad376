"""Measures from every pixel to every white pixel."""

import sys


def main() -> None:
    bitmap = sys.stdin.read().split()[2:]
    rows, columns = range(len(bitmap)), range(len(bitmap[0]))
    whites = [(y, x) for y in rows for x in columns if bitmap[y][x] == "1"]
    for row in rows:
        distances = [
            min(abs(y - row) + abs(x - column) for y, x in whites) for column in columns
        ]
        print(" ".join(map(str, distances)))


main()
