// Package gpu drives CUDA streams, events, memory, kernels and graphs from Go, on
// a real card or on a simulator that needs none.
//
// A call that has a counterpart in CUDA blocks and synchronises as that does. Helpers
// such as [Upload] and [Pipeline] make several calls. Garbage is released
// while the device is idle, or when an allocation would otherwise fail, so what is
// measured is the experiment's own. Everything is safe to use from many goroutines.
//
// Functions act on the current device, which is opened on first use; see [Open].
// Streams, events, buffers and graphs stay with the device that made them, and are
// released some time after they become unreachable.
//
// A call that fails panics with an [*Error]. [Try] turns that into a value.
package gpu
