package main

import "fmt"

func main() {
	var n, k int
	fmt.Scan(&n, &k)
	spare := n - k*(k+1)/2
	if spare < 0 {
		fmt.Println(-1)
		return
	}
	for child := k; child >= 1; child-- {
		share := child + spare/k
		if k-child < spare%k {
			share++
		}
		fmt.Print(share, " ")
	}
	fmt.Println()
}
