package gpu

import (
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

// Launch queues a kernel in the default stream; see [Stream.Launch].
func Launch(k *Kernel, shape Shape, args ...any) { DefaultStream().Launch(k, shape, args...) }

var launchPool = sync.Pool{New: func() any { return new(driver.Launch) }}

// Launch queues a kernel and returns at once. Each argument is checked against the
// kernel's own parameter:
//
//   - a pointer or a slice takes a [*Buffer], a [*Symbol] or a slice from [Mapped]
//     with the same element type, or nil
//   - a number takes any Go number whose value it can hold; a float also takes a
//     float64, rounded
//   - a struct takes a Go struct with the same layout, in which a *Buffer stands
//     for each pointer
func (s *Stream) Launch(k *Kernel, shape Shape, args ...any) {
	if s != nil && s.core != nil && k != nil {
		if f := k.last.Load(); f != nil && f.d == s.core.d && s.core.launchQuickly(f, &shape, args) {
			runtime.KeepAlive(s)
			runtime.KeepAlive(unsafe.SliceData(args))
			return
		}
	}
	for launched := false; !launched; {
		launched = s.launch(k, shape, args)
	}
}

// launch reports false if another goroutine has just replaced the kernel's module.
func (s *Stream) launch(k *Kernel, shape Shape, args []any) bool {
	if k == nil || k.module == nil {
		panic(invalid("Launch", "the kernel is nil; get one from %%%%kernel, %%%%cuda or gpu.Compile"))
	}
	if k.template && k.inGo != nil {
		k = k.infer(args)
	}
	var f *function
	if s != nil && s.core != nil {
		f = k.on(s.core.d)
		f.tellOfUnfilled(k.module)
		k.tellOfNoShared(s.core.d, shape)
	}
	var c call
	defer c.end()
	c.beginOn(s, "Launch")
	if f.retired() {
		return false
	}
	c.object = k.name
	c.d.watcher.Load().launched(k)
	l := launchPool.Get().(*driver.Launch)
	l.Function = f.Function
	c.setShape(l, f, &shape)
	l.Args, l.Buffers = slices.Grow(l.Args[:0], f.argBytes)[:f.argBytes], l.Buffers[:0]
	clear(l.Args)
	c.setArguments(l, f, args)
	if c.graph == nil {
		c.s.logLaunch(k.name)
	} else {
		c.graph.depend(f.loaded)
	}
	tag := c.issue(0)
	c.launch(f, l, tag)
	if c.observed() {
		c.issued(tag, f.op(l.Grid, l.Block, l.Shared), false)
	}
	launchPool.Put(l)
	return true
}

// op describes a launch for a trace.
func (f *function) op(grid, block [3]uint32, shared uint32) record.Op {
	op := record.Op{Kind: record.Kernel, Name: f.name, Shared: f.StaticShared + int(shared), Registers: f.Registers}
	for i := range 3 {
		op.Grid[i], op.Block[i] = int(grid[i]), int(block[i])
	}
	op.BlocksPerSM = f.blocksPerMultiprocessor(op.Threads(), int(shared))
	return op
}

func (c *call) setShape(l *driver.Launch, f *function, shape *Shape) {
	p, threads := c.d.props, 1
	for i, axis := range "xyz" {
		switch grid, block := shape.Grid[i], shape.Block[i]; {
		case block < 1 || grid < 1:
			c.invalid("the shape %v is empty; every size must be at least 1", *shape)
		case block > p.MaxBlock[i]:
			c.invalid("a block of %s threads is over the card's limit of %d in %c; use smaller blocks, and more of them", dimensions(shape.Block), p.MaxBlock[i], axis)
		case grid > p.MaxGrid[i]:
			c.invalid("a grid of %s blocks is over the card's limit of %d in %c; use larger blocks, or give each thread more work", dimensions(shape.Grid), p.MaxGrid[i], axis)
		default:
			l.Grid[i], l.Block[i] = uint32(grid), uint32(block)
			threads *= block
		}
	}
	switch shared := shape.SharedBytes; {
	case threads > p.MaxThreadsPerBlock:
		c.invalid("a block of %s has %d threads, over the card's limit of %d; use smaller blocks, and more of them", dimensions(shape.Block), threads, p.MaxThreadsPerBlock)
	case threads > f.MaxThreads:
		c.fail(driver.LaunchOutOfResources, "a block of %d threads is over this kernel's limit of %d, which its %d registers a thread or its __launch_bounds__ set; use smaller blocks",
			threads, f.MaxThreads, f.Registers)
	case shared < 0:
		c.invalid("the shared memory size %d is negative", shared)
	case shared > p.SharedPerBlockOptIn-f.StaticShared:
		c.invalid("%d bytes of dynamic and %d of static shared memory are over the card's limit of %d a block; use less", shared, f.StaticShared, p.SharedPerBlockOptIn)
	default:
		c.check(f.allowShared(shared))
		l.Shared = uint32(shared)
	}
}
