package gpu

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gpunb/gpunb/gpu/hook"
	"github.com/gpunb/gpunb/gpu/internal/bridge"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

// A notebook knows when a kernel's cell or header has been edited since it was compiled,
// but not who still holds the kernel. So it watches such a kernel for its next use.

// A watch is told of a use. The graph is nil for a launch.
type watch func(*Graph)

var (
	cellCount   atomic.Int64 // the running cell's execution count
	hasCaptured atomic.Bool
	graphWatch  atomic.Pointer[watch]
)

func (internals) BeginCell(count int) int { return int(cellCount.Swap(int64(count))) }

func (internals) HasCaptured() bool { return hasCaptured.Load() }

func (internals) WatchGraphs(used func(*Graph)) {
	if used == nil {
		graphWatch.Store(nil)
	} else {
		graphWatch.Store((*watch)(&used))
	}
}

func (internals) CaptureOf(g *Graph) bridge.Capture {
	c := bridge.Capture{Site: hook.Site(g.site), Count: g.count}
	seen := map[*guard]bool{nil: true}
	for _, u := range g.uses {
		switch {
		case seen[u.guard()]:
		case u.alloc != nil:
			c.Memory = append(c.Memory, u.alloc.id)
		default:
			c.Memory = append(c.Memory, uint64(u.region.base))
		}
		seen[u.guard()] = true
	}
	return c
}

// WatchKernel has used called at the next use of k or of an instance of it, and at the next replay
// of each graph that holds one. It replaces the last watch, and may be nil.
func (internals) WatchKernel(k *Kernel, used func(*Graph)) {
	if used == nil {
		k.watch.Store(nil)
		return
	}
	k.watch.Store((*watch)(&used))
	k.module.watched.Store(true)
	k.module.mu.Lock()
	defer k.module.mu.Unlock()
	for _, instance := range k.module.byName {
		// With no function at hand a launch goes through Kernel.on, so the quick path needs no test of its own.
		if instance.declared() == k {
			if f := instance.last.Swap(nil); f != nil {
				instance.parked.Store(f)
			}
		}
	}
}

// KernelsOf returns the kernels, as their sources spell them out, that a kernel or a graph runs.
func (internals) KernelsOf(value any) []*Kernel {
	if k, ok := value.(*Kernel); ok && k != nil && k.module != nil {
		return []*Kernel{k.declared()}
	} else if g, ok := value.(*Graph); ok && g != nil {
		return g.kernels
	}
	return nil
}

// Origin says what a module was compiled from.
func (internals) Origin(m *Module) (hash string, changed []string, hasVariables bool) {
	return m.source.hash, m.source.changedFiles(), len(m.source.symbols) > 0
}

// declared returns the kernel or template of a name that the source spells out, or nil.
func (m *Module) declared(name string) *Kernel {
	m = m.root()
	plain := name[:strings.IndexAny(name+"<", "<[")]
	if i := slices.IndexFunc(m.kernels, func(k *Kernel) bool { return k.name == plain }); i >= 0 {
		return m.kernels[i]
	}
	return nil
}

func (k *Kernel) declared() *Kernel { return k.module.declared(k.name) }

func (k *Kernel) noteUse() {
	if !k.module.root().watched.Load() {
		return
	}
	if declared := k.declared(); declared != nil {
		if w := declared.watch.Load(); w != nil {
			(*w)(nil)
		}
	}
}

// findKernels lists the kernels of a graph that has been captured.
func (g *Graph) findKernels() {
	for _, node := range g.nodes {
		for _, l := range g.modules {
			if node.Kind != record.Kernel || l.functions[node.Name] == nil {
				continue
			}
			if k := l.module.declared(node.Name); k != nil && !slices.Contains(g.kernels, k) {
				g.kernels = append(g.kernels, k)
			}
		}
	}
}

func (g *Graph) noteUse() {
	if w := graphWatch.Load(); w != nil && g.watched != nil && g.watched.Swap(w) != w {
		(*w)(g)
	}
	for _, k := range g.kernels {
		if w := k.watch.Load(); w != nil {
			(*w)(g)
		}
	}
}
