// The published fault: a special cell tries horse offsets, added up one after another,
// in place of its eight neighbours.
#include <iostream>
#include <queue>
#include <string>
#include <vector>

const int DOWN[] = {1, 1, -1, -1, 2, 2, -2, -2, 2, 2, -2, -2};
const int RIGHT[] = {2, -2, 2, -2, 1, -1, 1, -1, 2, -2, 2, -2};

struct Visit {
    int row, column, steps;
};

int main() {
    int n, m;
    std::cin >> n >> m;
    std::vector<std::string> maze(n);
    for (auto &row : maze) std::cin >> row;

    std::vector<bool> seen(n * m);
    std::queue<Visit> queue;
    auto visit = [&](int y, int x, int steps) {
        if (y < 0 || y >= n || x < 0 || x >= m || maze[y][x] == '#' || seen[y * m + x]) return;
        seen[y * m + x] = true;
        queue.push({y, x, steps});
    };
    for (visit(0, 0, 0); !queue.empty(); queue.pop()) {
        Visit at = queue.front();
        if (maze[at.row][at.column] == '@') {
            std::cout << at.steps << '\n';
            return 0;
        }
        for (int i = 0; i < 12; i++) visit(at.row + DOWN[i], at.column + RIGHT[i], at.steps + 1);
        if (maze[at.row][at.column] != '*') continue;
        int y = at.row, x = at.column;
        for (int i = 0; i < 8; i++) {
            y += DOWN[i];
            x += RIGHT[i];
            visit(y, x, at.steps + 1);
        }
    }
    std::cout << "-1\n";
}
