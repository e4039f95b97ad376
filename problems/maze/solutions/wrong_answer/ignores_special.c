// Treats a special cell as a free one.
#include <stdio.h>

enum { MAX_SIDE = 200 };

static char maze[MAX_SIDE][MAX_SIDE + 1];
static int queue[MAX_SIDE * MAX_SIDE], steps[MAX_SIDE * MAX_SIDE];

int main(void) {
    int n, m;
    if (scanf("%d %d", &n, &m) != 2) return 1;
    for (int row = 0; row < n; row++)
        if (scanf("%200s", maze[row]) != 1) return 1;
    for (int at = 1; at < n * m; at++) steps[at] = -1;

    for (int head = 0, tail = 1; head < tail; head++) {
        int at = queue[head];
        if (maze[at / m][at % m] == '@') {
            printf("%d\n", steps[at]);
            return 0;
        }
        for (int down = -2; down <= 2; down++) {
            for (int right = -2; right <= 2; right++) {
                int y = at / m + down, x = at % m + right;
                if (down * down + right * right < 5 || y < 0 || y >= n || x < 0 || x >= m) continue;
                if (maze[y][x] == '#' || steps[y * m + x] >= 0) continue;
                steps[y * m + x] = steps[at] + 1;
                queue[tail++] = y * m + x;
            }
        }
    }
    puts("-1");
    return 0;
}
