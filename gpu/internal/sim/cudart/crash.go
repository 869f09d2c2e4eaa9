package cudart

import (
	"fmt"
	"syscall"
)

// mallocHeader is how far before a block the C library keeps its size.
const mallocHeader = 8

// crashed hears of a fatal signal. If bytes is not 0, a call was given so many at the address, and they aren't all there.
func (t *thread) crashed(signal int32, p address, bytes uint64) {
	a := t.memory.find(p)
	var what string
	switch s := syscall.Signal(signal); {
	case s == syscall.SIGABRT:
		what = "the program aborted"
	case s == syscall.SIGFPE:
		what = "the program crashed: an integer was divided by zero"
	case s == syscall.SIGILL:
		what = "the program crashed: it trapped, perhaps at the end of a function that should return a value"
	case bytes > 0:
		what = fmt.Sprintf("the program crashed: CUDA was given %d bytes of host memory at %#x, and they don't all exist; check the pointer and the size", bytes, p)
	case a != nil && !a.reachesHost():
		what = fmt.Sprintf("the program crashed: host code touched device memory, at offset %d of %s. Only kernels can use that; "+
			"copy it with cudaMemcpy, or allocate it with cudaMallocManaged", p-a.start, a)
	case a == nil && t.memory.find(p+mallocHeader) != nil:
		what = fmt.Sprintf("the program crashed: host code touched the bytes before %s, as free and delete do; release it with cudaFree or cudaFreeHost", t.memory.find(p+mallocHeader))
	case inArena(p):
		what = "the program crashed: host code touched memory from CUDA that has been freed, or past the end of some"
	case p < 1<<16:
		what = "the program crashed: it used a null pointer"
	default:
		what = fmt.Sprintf("the program crashed: it used the address %#x, where it has no memory; check pointers, indices, and the size of local arrays", p)
	}
	if t.crash == "" {
		t.crash = at(t.site) + what
	}
}

func (t *thread) calledDeviceCode() {
	refuse("host code called a function that is only for the device, which nvcc refuses; call it from a kernel")
}
