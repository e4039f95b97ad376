// Keeps a bit for every pair of cells, which is 200 MB for a maze of the full size.
#include <cstdint>
#include <iostream>
#include <queue>
#include <string>
#include <vector>

int main() {
    int n, m;
    std::cin >> n >> m;
    std::string cells;
    for (std::string row; std::cin >> row;) cells += row;

    int words = (n * m + 63) / 64;
    std::vector<std::vector<std::uint64_t>> edges(n * m, std::vector<std::uint64_t>(words));
    for (int at = 0; at < n * m; at++) {
        for (int down = -2; down <= 2; down++) {
            for (int right = -2; right <= 2; right++) {
                int length = down * down + right * right, y = at / m + down, x = at % m + right;
                if (length < 5 && (length > 2 || cells[at] != '*')) continue;
                if (y < 0 || y >= n || x < 0 || x >= m || cells[y * m + x] == '#') continue;
                edges[at][(y * m + x) / 64] |= std::uint64_t{1} << (y * m + x) % 64;
            }
        }
    }

    std::vector<int> steps(n * m, -1);
    std::queue<int> queue;
    steps[0] = 0;
    for (queue.push(0); !queue.empty(); queue.pop()) {
        int at = queue.front();
        for (int word = 0; word < words; word++) {
            for (auto bits = edges[at][word]; bits; bits &= bits - 1) {
                int next = word * 64 + __builtin_ctzll(bits);
                if (steps[next] >= 0) continue;
                steps[next] = steps[at] + 1;
                queue.push(next);
            }
        }
    }
    std::cout << steps[cells.find('@')] << '\n';
}
