// Package kernels holds ready CUDA kernels for experiments. Each function queues
// one launch in a stream, with a shape to suit its buffers, and returns at once.
// Like package gpu, it panics with a *gpu.Error when its arguments don't fit.
//
// The kernels are compiled together, on the first use on each device. Call [Load]
// beforehand to keep that out of a measurement.
package kernels

import (
	"embed"
	"fmt"
	"strings"
	"sync"

	"github.com/gpunb/gpunb/gpu"
)

//go:embed *.cu
var files embed.FS

// threads is the size of a block, in the kernels that need no other.
const threads = 256

var compiled struct {
	sync.Mutex
	module *gpu.Module
}

// Source returns the CUDA C of all the kernels, to read or to start from.
func Source() string {
	var all strings.Builder
	entries, _ := files.ReadDir(".") // embedded files are always there
	for _, entry := range entries {
		text, _ := files.ReadFile(entry.Name())
		fmt.Fprintf(&all, "#line 1 %q\n%s\n", "kernels/"+entry.Name(), text)
	}
	return all.String()
}

// Kernel returns a kernel by its name in Source, such as "scale", to launch with
// a shape of your own or with mapped memory, or to ask for its occupancy.
func Kernel(name string) *gpu.Kernel {
	compiled.Lock()
	defer compiled.Unlock()
	if compiled.module == nil {
		compiled.module = gpu.Compile(Source())
	}
	return compiled.module.Kernel(name)
}

// Load compiles the kernels for the current device now, unless that has been done.
func Load() { Kernel("empty").Attributes() }

func require(ok bool, op, format string, args ...any) {
	if !ok {
		panic(&gpu.Error{Op: "kernels." + op, Message: fmt.Sprintf(format, args...)})
	}
}

// split deals n elements to about so many blocks. Each takes whole rows of
// threads, and at least least of them, which keeps its accesses aligned.
func split(n, blocks, least int) (shape gpu.Shape, each int) {
	each = threads * max(least, ceil(n, blocks*threads))
	return gpu.Grid(max(ceil(n, each), 1), threads), each
}

func ceil(n, by int) int { return (n + by - 1) / by }

// cover is gpu.Cover, but still one launch for an empty buffer.
func cover(n int) gpu.Shape { return gpu.Cover(max(n, 1), threads) }

// fullDevice returns how many blocks the current device runs at once.
func fullDevice() int {
	p := gpu.Current().Properties()
	return p.Multiprocessors * (p.MaxThreadsPerMultiprocessor / threads)
}
