package gpu

import (
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// Each compilation has its own copy of a source's device variables. So where those
// can change, a further template instance cannot be compiled apart: the whole module
// is compiled again with it, takes over the variables' values, and replaces the old one.

// extend returns a replacement for old that also has the named kernel.
func (m *Module) extend(d *Device, old *loaded, kernel string) *loaded {
	src := old.source
	src.Kernels = append(slices.Clip(src.Kernels), kernel)
	l := m.build(d, src, false)

	for !d.calls.TryLock() {
		interrupt.Poll()
		time.Sleep(100 * time.Microsecond)
	}
	defer d.calls.Unlock()
	d.excluding.Store(true)
	defer d.excluding.Store(false)
	const op = "Compile"
	if d.closed.Load() || d.captures.Load() > 0 {
		panic(newError(op, driver.CaptureUnsupported, "%s shares variables with kernels in use, and cannot be added during a capture or Close; call Of before", kernel))
	}
	d.gates.open()
	d.awaitQuickLaunches()
	d.copyVariables(op, l, old)

	// Symbols that users hold now stand for the new variables. Graphs cannot follow.
	for name, s := range old.symbols {
		s.v.alloc.ptr, s.v.alloc.module = l.symbols[name].v.alloc.ptr, l
		l.symbols[name] = s
	}
	for _, f := range old.functions {
		f.retire()
	}
	old.retire()
	return l
}
