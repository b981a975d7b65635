//go:build ignore

// Profiles itself into cpu.pprof and heap.pprof. Only a profile gets `churn` inlined: it is too large otherwise.
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/pprof"
	"time"
)

var kept [][]byte

func step(state uint64) uint64 { return state*state%1000000007 + 12345 }

func churn(state uint64) uint64 {
	for turn := 0; turn < 40; turn++ {
		state = step(step(state)) ^ state>>3
		state = step(step(state)) ^ state>>5
		state = step(step(state)) ^ state>>7
	}
	return state
}

//go:noinline
func work(context.Context) {
	state := uint64(1)
	for end := time.Now().Add(700 * time.Millisecond); time.Now().Before(end); {
		for round := 0; round < 1000; round++ {
			state = churn(state)
		}
		kept = append(kept, make([]byte, 100000+state%2))
	}
}

func main() {
	cpu, _ := os.Create("cpu.pprof")
	pprof.StartCPUProfile(cpu)
	pprof.Do(context.Background(), pprof.Labels("tenant", "acme"), work)
	work(context.Background())
	pprof.StopCPUProfile()
	runtime.GC()
	heap, _ := os.Create("heap.pprof")
	pprof.WriteHeapProfile(heap)
}
