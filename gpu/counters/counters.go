// Package counters says why a kernel is slow: what limits it, what each of its lines does
// to memory and to its warps, and what to change. gpu.Counters makes a Report, on a real
// card or the simulator.
//
// A request is one instruction of one warp. Global memory serves it in sectors of 32 bytes,
// so 32 neighbouring floats take 4, and 32 scattered ones 32. Shared memory serves it in
// wavefronts, each of which reads every bank once at most.
package counters

import (
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gpunb/gpunb/gpu/counters/internal/rule"
	"github.com/gpunb/gpunb/gpu/counters/internal/view"
	"github.com/gpunb/gpunb/gpu/internal/counted"
	"github.com/gpunb/gpunb/gpu/internal/counts"
)

// Report holds the counts of some launches. It never changes, and is safe for many
// goroutines. A notebook shows it as a picture with the findings.
type Report struct {
	run      counted.Run
	launches []*rule.Launch
	groups   []*rule.Group
	page     func() view.Page
}

// New makes a Report that owns the run. It is how package gpu hands over what it
// counted; experiments call gpu.Counters.
func New(run *counted.Run) *Report {
	r, sources := &Report{run: *run}, rule.Sources{}
	for i := range run.Launches {
		r.launches = append(r.launches, sources.Join(run, &run.Launches[i]))
	}
	r.groups = rule.Fold(r.launches)
	r.page = sync.OnceValue(func() view.Page { return view.Compose(run, r.groups) })
	return r
}

// Counts is the work of a launch, or of one of its lines.
type Counts struct {
	Instructions  int64   // of warps
	ActiveThreads float64 // a warp's mean, up to 32
	FLOPs         int64   // a fused multiply-add is two
	DoubleFLOPs   int64   // those of them in double precision

	LoadRequests, LoadSectors   int64 // global memory
	StoreRequests, StoreSectors int64

	SharedLoadRequests, SharedLoadWavefronts   int64
	SharedStoreRequests, SharedStoreWavefronts int64
	// The wavefronts that those would take with no bank conflict. That is more than one a request
	// for wide accesses, such as a compiler makes of neighbouring ones.
	SharedLoadIdeal, SharedStoreIdeal int64

	AtomicRequests int64 // in global memory
	LocalRequests  int64 // for spills, and arrays that registers cannot hold
}

// SectorsPerRequest returns the mean over global loads and stores, or 0 if there were none.
func (c Counts) SectorsPerRequest() float64 {
	return rule.Per(c.LoadSectors+c.StoreSectors, c.LoadRequests+c.StoreRequests)
}

// WavefrontsPerRequest returns the mean over shared loads and stores, or 0 if there were none.
func (c Counts) WavefrontsPerRequest() float64 {
	return rule.Per(c.SharedLoadWavefronts+c.SharedStoreWavefronts, c.SharedLoadRequests+c.SharedStoreRequests)
}

// Kernel is one launch.
type Kernel struct {
	Name        string
	Grid, Block [3]int
	Time        time.Duration
	Counts
	DRAMBytes, L2Bytes int64   // read and written
	Occupancy          float64 // the share of a multiprocessor's warps that were resident, from 0 to 1
	Lines              []Line  // those that did any work, in order

	Verdict string // what limits it, in one sentence
	// SampledBlocks is how many blocks ran, if the simulator scaled the figures up from those; else 0.
	SampledBlocks int64
}

// Line is the work of one line of CUDA C++. A device function's lines have their own.
type Line struct {
	Cell int    // execution count of the %%cuda cell; 0 outside one
	File string // a header's path, or "kernel.cu" for the text given to gpu.Compile; empty in a cell
	Line int    // counted from 1
	Text string
	Counts
}

// Kernels returns an entry for each launch, in the order of the calls.
func (r *Report) Kernels() []Kernel {
	var kernels []Kernel
	for _, l := range r.launches {
		k := Kernel{
			Name: l.Name, Grid: l.Grid, Block: l.Block, Time: l.Time, Counts: countsOf(l.Tally),
			DRAMBytes: l.DRAMBytes, L2Bytes: l.L2Bytes, Occupancy: l.Occupancy, SampledBlocks: l.Sampled,
		}
		_, k.Verdict = rule.Limit(l)
		for i, c := range l.Lines {
			line := Line{Line: c.Line, Counts: countsOf(c.Tally)}
			line.Cell, line.File = cellOrFile(c.File)
			if text := l.Source[i].Code; text != nil {
				line.Text = strings.TrimSpace(text.Text(c.Line))
			}
			k.Lines = append(k.Lines, line)
		}
		kernels = append(kernels, k)
	}
	return kernels
}

// Time returns the sum of the launches' times.
func (r *Report) Time() (sum time.Duration) {
	for _, l := range r.launches {
		sum += l.Time
	}
	return sum
}

// Simulated reports whether the figures come from the simulator rather than from a card.
func (r *Report) Simulated() bool { return r.run.Simulated }

// LeftOut returns how many replays of graphs, calls of blas.MatMul, and launches after the first 256, ran and were not counted.
func (r *Report) LeftOut() int { return r.run.Replays + r.run.Products + r.run.Beyond }

func countsOf(t counts.Tally) Counts {
	return Counts{
		Instructions: t.Instructions, ActiveThreads: rule.Active(t), FLOPs: t.FLOPs, DoubleFLOPs: t.DoubleFLOPs,
		LoadRequests: t.Load.Requests, LoadSectors: t.Load.Cost, StoreRequests: t.Store.Requests, StoreSectors: t.Store.Cost,
		SharedLoadRequests: t.SharedLoad.Requests, SharedLoadWavefronts: t.SharedLoad.Cost,
		SharedStoreRequests: t.SharedStore.Requests, SharedStoreWavefronts: t.SharedStore.Cost,
		SharedLoadIdeal: max(t.SharedLoad.Ideal, t.SharedLoad.Requests), SharedStoreIdeal: max(t.SharedStore.Ideal, t.SharedStore.Requests),
		AtomicRequests: t.Atomic.Requests, LocalRequests: t.LocalRequests,
	}
}

// cellOrFile reads a source's name, such as "In[3]".
func cellOrFile(name string) (cell int, file string) {
	if number, ok := strings.CutPrefix(name, "In["); ok {
		if n, err := strconv.Atoi(strings.TrimSuffix(number, "]")); err == nil {
			return n, ""
		}
	}
	return 0, name
}
