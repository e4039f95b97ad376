// The published fault: the distances are right, but each row ends with the letter n, not a newline.
#include <algorithm>
#include <cstdio>
#include <iostream>
#include <vector>

int main() {
    if (!std::freopen("bit.in", "r", stdin) || !std::freopen("bit.out", "w", stdout)) return 1;
    int n, m;
    std::cin >> n >> m;
    std::vector<std::vector<int>> distance(n + 2, std::vector<int>(m + 2, n + m));
    for (int y = 1; y <= n; y++) {
        for (int x = 1; x <= m; x++) {
            char pixel;
            std::cin >> pixel;
            distance[y][x] = pixel == '1' ? 0 : std::min(distance[y - 1][x], distance[y][x - 1]) + 1;
        }
    }
    for (int y = n; y >= 1; y--)
        for (int x = m; x >= 1; x--)
            distance[y][x] = std::min({distance[y][x], distance[y + 1][x] + 1, distance[y][x + 1] + 1});
    for (int y = 1; y <= n; y++) {
        for (int x = 1; x <= m; x++) std::printf("%d ", distance[y][x]);
        std::printf("n");
    }
}
