package cudart

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/signature"
)

// config is the start of a cudaLaunchConfig_t.
type config struct {
	Grid, Block [3]uint32
	Shared      uint64
	Stream      handle
}

func (c *config) threads() uint64 {
	return times(uint64(c.Block[0])*uint64(c.Block[1]), uint64(c.Block[2]))
}

// launchInBrackets takes <<< >>>. The kernel's stand-in sends the arguments with no padding.
func (t *thread) launchInBrackets(configAt, caller, arguments address, bytes uint16) {
	k := t.kernelAt(caller)
	switch {
	case k == nil:
		refuse("this kernel exists only for the host; #if __CUDA_ARCH__ must not change which kernels there are, or which instances")
	case configAt == 0:
		refuse("kernel %s was called like a function, which nvcc refuses; launch it with <<<blocks, threads>>>", k.name)
	}
	var c config
	t.get(&c, configAt)
	packed, size := make([]byte, bytes), 0
	t.getRows(packed, arguments, 1, 0)
	for _, p := range k.Params {
		size += p.Size
	}
	if size != len(packed) {
		refuse("the arguments of kernel %s have %d bytes on the host and %d on the device; #if __CUDA_ARCH__ must not change a type", k.name, len(packed), size)
	}
	t.submit(c.Stream, t.launch(k, c, func(_ int, into []byte) { packed = packed[copy(into, packed):] }))
}

// listed returns a reader of the arguments that an array of pointers leads to.
func (t *thread) listed(array address) func(int, []byte) {
	return func(i int, into []byte) {
		var p address
		t.get(&p, array+address(8*i))
		t.getRows(into, p, 1, 0)
	}
}

func (t *thread) launchKernel(configAt, function, arguments address) {
	var c config
	t.get(&c, configAt)
	t.submit(c.Stream, t.launch(t.kernel(function), c, t.listed(arguments)))
}

func (t *thread) launchCooperative(configAt, function, arguments address) {
	var c config
	t.get(&c, configAt)
	w := t.launch(t.kernel(function), c, t.listed(arguments))
	if most := w.op.BlocksPerSM * t.props.Multiprocessors; w.op.Blocks() > most {
		fail(cooperativeTooLarge, "all %d blocks must be on the card at once, and it holds %d", w.op.Blocks(), most)
	}
	t.submit(c.Stream, w)
}

func shape(d [3]uint32) string {
	return strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf("%d × %d × %d", d[0], d[1], d[2]), " × 1"), " × 1")
}

func (t *thread) checkShape(k *kernel, c config) {
	p := t.props
	for i, axis := range "xyz" {
		check(c.Grid[i] > 0 && c.Block[i] > 0, "it has %s blocks of %s threads, and every size must be at least 1", shape(c.Grid), shape(c.Block))
		check(int(c.Block[i]) <= p.MaxBlock[i], "a block of %s threads is over the card's limit of %d in %c", shape(c.Block), p.MaxBlock[i], axis)
		check(int(c.Grid[i]) <= p.MaxGrid[i], "a grid of %s blocks is over the card's limit of %d in %c", shape(c.Grid), p.MaxGrid[i], axis)
	}
	check(c.threads() <= uint64(p.MaxThreadsPerBlock), "a block of %s has %d threads, over the card's limit of %d", shape(c.Block), c.threads(), p.MaxThreadsPerBlock)
	check(c.threads() <= uint64(k.MaxThreads), "a block of %d threads is over the limit of %d in the __launch_bounds__ of %s", c.threads(), k.MaxThreads, k.name)
	check(c.Shared <= uint64(k.shared), "%d bytes of dynamic shared memory are over the limit of %d for %s, which cudaFuncSetAttribute can raise to %d",
		c.Shared, k.shared, k.name, p.SharedPerBlockOptIn-k.StaticShared)
}

// launch checks a launch, and returns its work. Read fills in each argument in turn.
func (t *thread) launch(k *kernel, c config, read func(i int, into []byte)) *work {
	t.checkShape(k, c)
	offsets, size := signature.Offsets(k.Params)
	l := &driver.Launch{Function: k.Function, Grid: c.Grid, Block: c.Block, Shared: uint32(c.Shared), Args: make([]byte, size)}
	op := record.Op{Kind: record.Kernel, Name: k.name, Shared: k.StaticShared + int(c.Shared), Registers: k.Registers, Unsure: true}
	for i, p := range k.Params {
		argument := l.Args[offsets[i]:][:p.Size]
		read(i, argument)
		// Any aligned word of a class may be a pointer, such as a lambda's capture.
		for ; len(argument) >= 8 && p.Align >= 8 && (p.Kind == signature.Pointer || p.Kind == signature.Struct || p.Kind == signature.Opaque); argument = argument[8:] {
			pointer := address(binary.LittleEndian.Uint64(argument))
			a := cmp.Or(t.memory.find(pointer), t.memory.find(pointer-1))
			if a == nil || !inArena(pointer) && p.Kind != signature.Pointer && a.shared == nil {
				continue
			}
			t.use(a)
			binary.LittleEndian.PutUint64(argument, uint64(a.ptrTo(pointer)))
			l.Buffers = append(l.Buffers, driver.Extent{Param: i, Ptr: a.ptr, Bytes: int64(a.size)})
			op.Memory = append(op.Memory, a.access(a.start, a.size, p.Elem == nil || !p.Elem.Const))
		}
	}
	for i := range 3 {
		op.Grid[i], op.Block[i] = int(c.Grid[i]), int(c.Block[i])
	}
	op.BlocksPerSM, _ = t.dev.Occupancy(k.Function, op.Threads(), int(c.Shared)) // which never fails
	return &work{op: op, kernel: k, run: func(s driver.Stream, tag driver.Tag) error { return t.dev.Launch(s, l, tag) }}
}

func (t *thread) getKernelAttributes(p, function address) {
	t.need(p)
	k, arch := t.kernel(function), int32(10*t.props.Major+t.props.Minor)
	t.put(p, struct {
		Shared, Constant, Local                                       int64
		Threads, Registers, PTX, Binary, CacheMode, Dynamic, Carveout int32
	}{int64(k.StaticShared), 0, int64(k.Local), int32(k.MaxThreads), int32(k.Registers), arch, arch, 0, int32(k.shared), k.carveout})
}

func (t *thread) setKernelAttribute(function address, attribute, value int32) {
	const dynamicShared, carveout = 8, 9
	switch k := t.kernel(function); attribute {
	case dynamicShared:
		most := t.props.SharedPerBlockOptIn - k.StaticShared
		check(value >= 0 && int(value) <= most, "%s can have from 0 to %d bytes of dynamic shared memory, not %d", k.name, most, value)
		k.shared = int(value)
	case carveout:
		check(value >= -1 && value <= 100, "the carve-out is a percentage, or -1")
		k.carveout = value
	default:
		fail(invalidValue, "the attribute %d cannot be set", attribute)
	}
}

func (t *thread) getOccupancy(p, function address, threads int32, shared uint64) {
	k, blocks := t.kernel(function), 0
	check(threads > 0, "a block needs at least 1 thread")
	if int(threads) <= k.MaxThreads && shared <= uint64(k.shared) {
		blocks, _ = t.dev.Occupancy(k.Function, int(threads), int(shared)) // which never fails
	}
	t.put(p, int32(blocks))
}
