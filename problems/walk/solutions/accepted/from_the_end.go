// Searches backward from point n, along reversed pointers.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
)

func main() {
	words := bufio.NewScanner(os.Stdin)
	words.Split(bufio.ScanWords)
	read := func() int {
		words.Scan()
		number, _ := strconv.Atoi(words.Text())
		return number
	}
	n := read()
	pointers := make([]int, n+1)
	sources := make([][]int, n+1)
	for point := 1; point <= n; point++ {
		pointers[point] = read()
		sources[pointers[point]] = append(sources[pointers[point]], point)
	}
	if n == 1 {
		fmt.Println(0)
		return
	}

	// The cost of finishing with a pointer that aims at each point, its own move included.
	cost := make([]int, n+1)
	cost[n] = 1
	for queue := []int{n}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		for _, before := range append(sources[at], at-1, at+1) {
			if before >= 1 && before <= n && cost[before] == 0 {
				cost[before] = cost[at] + 1
				queue = append(queue, before)
			}
		}
	}
	fmt.Println(cost[pointers[1]])
}
