package machine

import "unsafe"

// Cached is a number outside the frame that a loop keeps in a register, where the
// script can reach it without a step.
type Cached struct {
	Home  unsafe.Pointer
	Size  uintptr // 4 or 8
	Copy  Reg
	Clean Reg // what Copy held when it was last the same as Home
}

// Fetch fills the registers.
func Fetch(list []Cached) Step {
	return func(f *Frame) {
		for i := range list {
			if c := &list[i]; c.Size == 8 {
				fetch[uint64](f, c)
			} else {
				fetch[uint32](f, c)
			}
		}
	}
}

// Reconcile writes home the registers that have changed, and fetches the others,
// which another goroutine may have changed.
func Reconcile(list []Cached) Step {
	return func(f *Frame) {
		for i := range list {
			if c := &list[i]; c.Size == 8 {
				reconcile[uint64](f, c)
			} else {
				reconcile[uint32](f, c)
			}
		}
	}
}

func fetch[T uint32 | uint64](f *Frame, c *Cached) {
	v := *(*T)(c.Home)
	*at[T](f, c.Copy), *at[T](f, c.Clean) = v, v
}

func reconcile[T uint32 | uint64](f *Frame, c *Cached) {
	copied, clean := at[T](f, c.Copy), at[T](f, c.Clean)
	if *copied != *clean {
		*(*T)(c.Home) = *copied
	} else {
		*copied = *(*T)(c.Home)
	}
	*clean = *copied
}
