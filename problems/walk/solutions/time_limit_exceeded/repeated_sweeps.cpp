// Bellman-Ford, sweeping from left to right until nothing changes. A route that goes
// to the left gains one point a sweep, which takes quadratic time.
#include <iostream>
#include <vector>

int main() {
    int n;
    std::cin >> n;
    std::vector<int> target(n + 1), cost(n + 2, n + 1);
    for (int point = 1; point <= n; point++) std::cin >> target[point];

    cost[target[1]] = 1;
    for (bool changed = true; changed;) {
        changed = false;
        for (int point = 1; point <= n; point++) {
            for (int next : {target[point], point - 1, point + 1}) {
                if (cost[point] + 1 < cost[next]) {
                    cost[next] = cost[point] + 1;
                    changed = true;
                }
            }
        }
    }
    std::cout << (n == 1 ? 0 : cost[n]) << '\n';
}
