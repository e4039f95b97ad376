"""Breadth-first search whose queue is a list that grows while the loop reads it."""

import sys


def fewest_operations(count: int, pointers: list[int]) -> int:
    if count == 1:
        return 0
    cost = [0] * count
    cost[pointers[0]] = 1
    queue = [pointers[0]]
    for at in queue:
        for following in (pointers[at], at - 1, at + 1):
            if 0 <= following < count and not cost[following]:
                cost[following] = cost[at] + 1
                queue.append(following)
    return cost[-1]


first, *rest = sys.stdin.read().split()
print(fewest_operations(int(first), [int(word) - 1 for word in rest]))
