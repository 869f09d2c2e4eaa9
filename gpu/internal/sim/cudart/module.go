package cudart

import (
	"bytes"
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/counted"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu"
)

// A kernel is one that host code can name. Its stand-in there has the address that names it.
type kernel struct {
	driver.Kernel
	cpu.Twin
	name     string
	shared   int // the most dynamic shared memory that a launch may ask for
	carveout int32
}

// A variable is one in device memory, with a stand-in on the host.
type variable struct {
	cpu.Variable
	twin           address
	bytes, initial []byte // which has no zeros at its end
	*allocation
}

// load gives the device each file's code.
func (c *context) load() error {
	modules, variables := make([]*driver.Module, len(c.x.Units)), make([][]cpu.Variable, len(c.x.Units))
	for i, unit := range c.x.Units {
		if f := c.source.Files[i]; unit != nil {
			var err error
			if modules[i], variables[i], err = c.dev.Load(driver.Source{Name: f.Name, Line: f.Line, Options: c.source.DeviceOptions}, unit); err != nil {
				return err
			}
		}
	}
	kernels, twins := c.x.Twins()
	for _, twin := range kernels {
		k := &kernel{Kernel: modules[twin.Unit].Kernels[twin.Index], Twin: twin, name: c.x.Units[twin.Unit].Kernels[twin.Index].Name, carveout: -1}
		k.shared, c.kernels = c.props.SharedPerBlock-k.StaticShared, append(c.kernels, k)
	}
	for _, twin := range twins {
		v := variable{Variable: variables[twin.Unit][twin.Index], twin: address(twin.Start)}
		v.allocation = c.memory.add(&allocation{space: onDevice, start: address(v.Address), ptr: driver.Ptr(v.Address), size: uint64(v.Size), isVariable: true})
		v.bytes, _ = c.dev.Bytes(v.ptr, int64(v.Size)) // it has just been allocated
		v.initial = bytes.Clone(bytes.TrimRight(v.bytes, "\x00"))
		if c.variables = append(c.variables, v); v.Managed {
			v.space = managed
			c.memory.addAlias(v.allocation, v.twin)
			c.watchable.Store(true)
		}
	}
	return nil
}

// start is a program's first call. Its managed variables become the device's own.
func (t *thread) start() {
	for _, v := range t.variables {
		if v.Managed {
			t.order(orderAlias, uint64(v.twin), v.size, v.Address-cpu.Arena)
			t.order(orderAlias, v.Address, v.size, v.Address-cpu.Arena)
		}
	}
}

// kernelAt returns the kernel whose stand-in holds some code, or nil.
func (c *context) kernelAt(p address) *kernel {
	i, exact := slices.BinarySearchFunc(c.kernels, p, func(k *kernel, p address) int { return cmp.Compare(address(k.Start), p) })
	if !exact {
		i--
	}
	if i < 0 || uint64(p)-c.kernels[i].Start >= c.kernels[i].Size {
		return nil
	}
	return c.kernels[i]
}

func (t *thread) kernel(p address) *kernel {
	k := t.kernelAt(p)
	if k == nil {
		fail(invalidHandle, "the function is not a __global__ one")
	}
	return k
}

func (t *thread) symbol(p address) *allocation {
	i := slices.IndexFunc(t.variables, func(v variable) bool { return v.twin == p })
	if i < 0 {
		fail(invalidSymbol, "the symbol is not a __device__ or __constant__ variable; pass the variable itself, with no & and no quotes")
	}
	return t.variables[i].allocation
}

// inSymbol returns the device's address for a copy that goes one way.
func (t *thread) inSymbol(p address, offset, n uint64, k, way kind) address {
	a := t.symbol(p)
	if k != way && k != withinDevice && k != inferred {
		fail(invalidDirection, "the kind says that the symbol is on the host")
	}
	check(offset <= a.size && n <= a.size-offset, "it needs %d bytes from offset %d of the symbol, which has %d", n, offset, a.size)
	return a.start + address(offset)
}

// count lists a launch that is about to be made, if launches are being counted.
func (t *thread) count(w *work) {
	switch {
	case t.Counted == nil || w.kernel == nil:
	case len(t.Counted.Launches) < counted.MaxLaunches:
		l := counted.Launch{Files: t.texts(w.kernel.Unit)}
		l.Name, l.Grid, l.Block, l.Registers, l.Shared, l.Local, l.BlocksPerSM = w.op.Name, w.op.Grid, w.op.Block, w.op.Registers, w.op.Shared, w.kernel.Local, w.op.BlocksPerSM
		t.Counted.Launches = append(t.Counted.Launches, l)
	default:
		t.Counted.Beyond++
	}
}

// texts returns a unit's source, and then the user's files that it includes.
func (c *context) texts(unit int) []counted.File {
	if c.sources[unit] == nil {
		own := c.source.Files[unit]
		c.sources[unit] = counted.FilesOf(own.Name, own.Line, cleanText.Replace(own.Text))
		for _, name := range c.x.Units[unit].Files {
			if text, err := os.ReadFile(name); err == nil && name != own.Name {
				c.sources[unit] = append(c.sources[unit], counted.File{Name: name, Line: 1, Text: cleanText.Replace(string(text))})
			}
		}
	}
	return c.sources[unit]
}

var cleanText = strings.NewReplacer("\ufeff", "", "\r\n", "\n")

// collectCounts fills in the launches that have run. Those from a fault on are dropped.
func (c *context) collectCounts() error {
	if c.Counted == nil {
		return nil
	}
	kernels, err := c.dev.StopCounting()
	c.Counted.Launches = c.Counted.Launches[:min(len(kernels), len(c.Counted.Launches))]
	for i := range c.Counted.Launches {
		c.Counted.Launches[i].Fill(kernels[i])
	}
	return err
}
