// Leaves out the four elephant moves.
package main

import (
	"bufio"
	"fmt"
	"os"
)

type cell struct{ row, column int }

// Eight horse moves, then eight neighbours.
var moves = []cell{
	{1, 2}, {1, -2}, {-1, 2}, {-1, -2}, {2, 1}, {2, -1}, {-2, 1}, {-2, -1},
	{-1, -1}, {-1, 0}, {-1, 1}, {0, -1}, {0, 1}, {1, -1}, {1, 0}, {1, 1},
}

func main() {
	input := bufio.NewReader(os.Stdin)
	var n, m int
	fmt.Fscan(input, &n, &m)
	maze := make([]string, n)
	for row := range maze {
		fmt.Fscan(input, &maze[row])
	}

	steps := map[cell]int{{0, 0}: 0}
	for queue := []cell{{0, 0}}; len(queue) > 0; queue = queue[1:] {
		at, allowed := queue[0], moves[:8]
		switch maze[at.row][at.column] {
		case '@':
			fmt.Println(steps[at])
			return
		case '*':
			allowed = moves
		}
		for _, move := range allowed {
			y, x := at.row+move.row, at.column+move.column
			if y < 0 || y >= n || x < 0 || x >= m || maze[y][x] == '#' {
				continue
			}
			if _, seen := steps[cell{y, x}]; !seen {
				steps[cell{y, x}] = steps[at] + 1
				queue = append(queue, cell{y, x})
			}
		}
	}
	fmt.Println(-1)
}
