// Spends nearly all its time on one line, which is inlined twice over. Tests name its line numbers.
package main

import (
	"encoding/json"
	"os"
	"slices"
	"strconv"
)

func mix[T ~uint64](state T, turns int) T {
	for ; turns > 0; turns-- { state = state*state%1000000007 + 12345 }
	return state
}

func stir(state uint64) uint64 {
	return mix(state, 50000) + 1
}

//go:noinline
func work(rounds int) (states []uint64) {
	for round := 0; round < rounds; round++ {
		states = append(states, stir(uint64(round)))
	}
	return states
}

func main() {
	rounds, _ := strconv.Atoi(os.Args[1])
	json.NewEncoder(os.Stdout).Encode(slices.Max(work(rounds)))
}
