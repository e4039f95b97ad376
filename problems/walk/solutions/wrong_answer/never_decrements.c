// Assumes that lowering a pointer never helps.
#include <stdio.h>

enum { MAX_POINTS = 100000 };

static int target[MAX_POINTS + 1], cost[MAX_POINTS + 1], queue[MAX_POINTS], tail;

static void visit(int point, int operations) {
    if (cost[point]) return;
    cost[point] = operations;
    queue[tail++] = point;
}

int main(void) {
    int n;
    if (scanf("%d", &n) != 1) return 1;
    for (int point = 1; point <= n; point++)
        if (scanf("%d", &target[point]) != 1) return 1;
    visit(target[1], 1);
    for (int head = 0; queue[head] != n; head++) {
        int point = queue[head];
        visit(target[point], cost[point] + 1);
        visit(point + 1, cost[point] + 1);
    }
    printf("%d\n", n == 1 ? 0 : cost[n]);
    return 0;
}
