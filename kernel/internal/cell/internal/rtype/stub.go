package rtype

import (
	"errors"
	"sync/atomic"
	"unsafe"
)

// A method table holds bare code pointers, but a made function also needs its
// closure in a register. Each stub, written in assembly, loads the function value
// with its own number from targets and jumps to it.
const stubCount = 1 << 16

var (
	targets   [stubCount]unsafe.Pointer
	stubsUsed atomic.Int64
	firstStub = stubsStart()
)

var errNoStubs = errors.New("this process has declared too many methods: restart the kernel")

func newStub(fn unsafe.Pointer) (offset, error) {
	i := stubsUsed.Add(1) - 1
	if i >= stubCount {
		return 0, errNoStubs
	}
	targets[i] = fn
	return addReflectOff(unsafe.Add(firstStub, i*stubSize)), nil
}

func stubTarget(code uintptr) unsafe.Pointer {
	if i := (code - uintptr(firstStub)) / stubSize; i < stubCount {
		return targets[i]
	}
	return nil
}
