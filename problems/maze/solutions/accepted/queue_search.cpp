// Breadth-first search that tells the moves apart by their squared length.
#include <iostream>
#include <queue>
#include <string>
#include <vector>

int main() {
    int n, m;
    std::cin >> n >> m;
    std::vector<std::string> maze(n);
    for (auto &row : maze) std::cin >> row;

    std::vector<std::vector<int>> steps(n, std::vector<int>(m, -1));
    std::queue<std::pair<int, int>> queue;
    steps[0][0] = 0;
    queue.push({0, 0});
    for (; !queue.empty(); queue.pop()) {
        int row = queue.front().first, column = queue.front().second;
        if (maze[row][column] == '@') {
            std::cout << steps[row][column] << '\n';
            return 0;
        }
        for (int down = -2; down <= 2; down++) {
            for (int right = -2; right <= 2; right++) {
                int length = down * down + right * right, y = row + down, x = column + right;
                if (length < 5 && (length > 2 || maze[row][column] != '*')) continue;
                if (y < 0 || y >= n || x < 0 || x >= m) continue;
                if (maze[y][x] == '#' || steps[y][x] >= 0) continue;
                steps[y][x] = steps[row][column] + 1;
                queue.push({y, x});
            }
        }
    }
    std::cout << "-1\n";
}
