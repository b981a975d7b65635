// The hot function is too small to have a frame, so a frame pointer leads past its caller.
package main

//go:noinline
func leaf(x uint64) uint64 {
	for i := 0; i < 1000; i++ {
		x = x*6364136223846793005 + 1
	}
	return x
}

//go:noinline
func middle(x uint64) uint64 { return leaf(x) + uint64(len(make([]byte, 64+x%4096))) }

func main() {
	x := uint64(1)
	for i := 0; i < 300000; i++ {
		x = middle(x)
	}
	println(x != 0)
}
