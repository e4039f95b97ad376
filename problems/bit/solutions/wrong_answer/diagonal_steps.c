// Searches all eight neighbours, so a diagonal step counts 1 where it should count 2.
#include <stdio.h>

enum { MAX_PIXELS = 182 * 182 };

static int distance[MAX_PIXELS], queue[MAX_PIXELS];

int main(void) {
    int n, m, tail = 0;
    if (scanf("%d %d", &n, &m) != 2) return 1;
    for (int at = 0; at < n * m; at++) {
        char pixel;
        if (scanf(" %c", &pixel) != 1) return 1;
        distance[at] = pixel == '1' ? 0 : -1;
        if (pixel == '1') queue[tail++] = at;
    }
    for (int head = 0; head < tail; head++) {
        int at = queue[head];
        for (int y = at / m - 1; y <= at / m + 1; y++) {
            for (int x = at % m - 1; x <= at % m + 1; x++) {
                if (y < 0 || y >= n || x < 0 || x >= m || distance[y * m + x] >= 0) continue;
                distance[y * m + x] = distance[at] + 1;
                queue[tail++] = y * m + x;
            }
        }
    }
    for (int at = 0; at < n * m; at++) printf("%d%c", distance[at], at % m == m - 1 ? '\n' : ' ');
    return 0;
}
