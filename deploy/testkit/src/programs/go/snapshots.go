//go:build ignore

// Writes each of the runtime's profiles that is a snapshot, and a heap profile over one second as net/http/pprof gives it.
package main

import (
	"bytes"
	"net/http/httptest"
	httppprof "net/http/pprof"
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
)

var kept [][]byte

func contend() {
	var lock sync.Mutex
	done := make(chan bool)
	lock.Lock()
	go func() {
		lock.Lock()
		done <- true
	}()
	stacks := make([]byte, 1<<16)
	for !bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("[sync.Mutex.Lock")) {
		time.Sleep(time.Millisecond)
	}
	lock.Unlock()
	<-done
}

func main() {
	runtime.MemProfileRate = 1
	runtime.SetBlockProfileRate(1)
	runtime.SetMutexProfileFraction(1)
	contend()
	kept = append(kept, make([]byte, 1<<20))
	<-time.After(10 * time.Millisecond)
	runtime.GC()
	for _, name := range []string{"heap", "allocs", "goroutine", "block", "mutex", "threadcreate"} {
		file, _ := os.Create(name + ".pprof")
		pprof.Lookup(name).WriteTo(file, 0)
		file.Close()
	}
	time.AfterFunc(200*time.Millisecond, func() {
		kept = append(kept, make([]byte, 1<<20))
		runtime.GC()
	})
	answer := httptest.NewRecorder()
	httppprof.Handler("heap").ServeHTTP(answer, httptest.NewRequest("GET", "/?seconds=1", nil))
	os.WriteFile("delta.pprof", answer.Body.Bytes(), 0o600)
}
