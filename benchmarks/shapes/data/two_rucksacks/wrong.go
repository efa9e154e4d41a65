package main

import (
	"fmt"
	"sort"
)

func main() {
	var n int
	fmt.Scan(&n)
	weights := make([]int, n)
	for i := range weights {
		fmt.Scan(&weights[i])
	}
	sort.Sort(sort.Reverse(sort.IntSlice(weights)))
	light, heavy := 0, 0
	for _, weight := range weights {
		light += weight
		if light > heavy {
			light, heavy = heavy, light
		}
	}
	fmt.Println(heavy)
}
