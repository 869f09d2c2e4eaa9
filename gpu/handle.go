package gpu

// Address returns the device address of the buffer's first element, as a CUdeviceptr for
// another library. It lies in the card's primary context, which CUDA's runtime uses too.
// Keep the buffer reachable until that library's work on it has been queued in a stream whose
// [Stream.Handle] you have taken, or has finished. A simulated address means nothing outside the simulator.
func (b *Buffer[T]) Address() uintptr { return b.memory().address() }

func (v *view) address() uintptr {
	v.mustExist("Address")
	var c call
	defer c.end()
	c.begin(v.alloc.d, "Address")
	if !c.hold(&v.alloc.guard) {
		c.invalid("the buffer has been freed; allocate it again")
	}
	v.alloc.shared.Store(true)
	return uintptr(v.ptr())
}

// Handle returns the stream as a CUstream or cudaStream_t, for another library. Waits
// include the work that this queues there, but traces and race checks don't see it.
// Keep the stream reachable while the handle is in use. A simulated handle means nothing
// outside the simulator.
func (s *Stream) Handle() uintptr {
	var c call
	defer c.end()
	c.beginOn(s, "Handle")
	return c.d.drv.Lend(c.s.handle)
}
