// Breadth-first search with named files. Each row ends with a space, which must not matter.
#include <stdio.h>

enum { MAX_PIXELS = 182 * 182 };

static int distance[MAX_PIXELS], queue[MAX_PIXELS], tail;

static void visit(int at, int steps) {
    if (distance[at] >= 0) return;
    distance[at] = steps;
    queue[tail++] = at;
}

int main(void) {
    if (!freopen("bit.in", "r", stdin) || !freopen("bit.out", "w", stdout)) return 1;
    int n, m;
    if (scanf("%d %d", &n, &m) != 2) return 1;
    for (int at = 0; at < n * m; at++) {
        char pixel;
        if (scanf(" %c", &pixel) != 1) return 1;
        distance[at] = -1;
        if (pixel == '1') visit(at, 0);
    }
    for (int head = 0; head < tail; head++) {
        int at = queue[head], steps = distance[at] + 1;
        if (at >= m) visit(at - m, steps);
        if (at + m < n * m) visit(at + m, steps);
        if (at % m > 0) visit(at - 1, steps);
        if (at % m + 1 < m) visit(at + 1, steps);
    }
    for (int row = 0; row < n; row++) {
        for (int column = 0; column < m; column++) printf("%d ", distance[row * m + column]);
        printf("\n");
    }
    return 0;
}
