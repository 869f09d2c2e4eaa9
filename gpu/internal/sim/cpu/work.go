package cpu

import (
	"cmp"
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/internal/counts"
	"github.com/gpunb/gpunb/gpu/internal/signature"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu/weigh"
)

// Work is what a launch did. It doesn't depend on the host's speed or its number of cores.
// The runner counts how often each site ran and what each access cost, and package weigh
// knows each site's instructions.
type Work struct {
	Waits
	Footprints []Footprint // by address

	kernel *Kernel
	runs   []siteRuns
	places []spot
	scale  float64 // from the blocks that ran to the whole grid
}

// Waits is what takes time however idle the card is. Each figure is a sum over the blocks, unless it is the longest block's.
type Waits struct {
	Barriers       uint64
	HottestAtomics uint64 // tenths of a cycle, at the busiest 512 bytes of global memory
	Path, Longest  Path
	// A thread waits when it sleeps, or spins on a clock. Both counts are in cycles of Config.ClockHz.
	WaitCycles, LongestWaitCycles uint64
}

// A Path is the longest way through a block.
type Path struct {
	Cycles uint64 // if every load hit the L1 cache
	Misses uint64 // rounds of loads that don't
}

// A Footprint is the bytes of the distinct sectors that a launch used, in one MiB of device memory.
type Footprint struct {
	Address, Read, Written, Bytes uint64
	Fetched                       uint64 // what was read, in the pairs of sectors that memory delivers
}

// These are laid out as in runner/counted.h, where a spot is a Place.
type (
	siteRuns struct{ warps, threads uint64 }
	spot     struct {
		pc, event, space                          uint64
		requests, cost, ideal, bytes              uint64
		merged, loneRequests, loneCost, loneIdeal uint64
		joined, lines, deepSectors, deepLines     uint64
		excess, _, first, lanes, wordBytes        uint64
		offsets                                   [32]int32
	}
)

// Events and spaces of a spot.
const (
	loads, stores, updates                               = 0, 1, 2 // and on, for the kinds of atomic
	globalSpace, sharedSpace, mappedSpace, constantSpace = 0, 1, 2, 3
)

// take cuts n values from the front of a message, or sets it to nil if it is too short.
func take[T any](message *[]byte, n uint64) []T {
	size := uint64(unsafe.Sizeof(*new(T)))
	if n > uint64(len(*message))/size {
		*message = nil
		return nil
	}
	values := make([]T, n)
	*message = (*message)[copy(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), n*size), *message):]
	return values
}

// vectors returns the address, size and alignment of up to four arguments whose members a card may load together.
func (m *Machine) vectors(l *Launch) []uint64 {
	var words []uint64
	params := l.Module.Kernels[l.Kernel].Params
	offsets, _ := signature.Offsets(params)
	for i, p := range params {
		if p.Kind == signature.Pointer && p.Elem != nil && p.Elem.Kind == signature.Struct && len(p.Elem.Fields) > 0 && p.Elem.Align > p.Elem.Fields[0].Type.Align {
			a, _ := m.memory.snapshot(binary.LittleEndian.Uint64(l.Args[offsets[i]:]))
			words = append(words, a.addr, uint64(a.size), uint64(p.Elem.Align))
		}
	}
	return append(words, make([]uint64, 3*4)...)[:3*4]
}

func (m *Machine) readWork(l *Launch, message []byte) (Work, error) {
	lengths, waits := take[[3]uint64](&message, 1), take[Waits](&message, 1)
	if message == nil {
		return Work{}, errLost
	}
	w := Work{Waits: waits[0], kernel: &l.Module.Kernels[l.Kernel], scale: 1}
	w.runs, w.places = take[siteRuns](&message, lengths[0][0]), take[spot](&message, lengths[0][1])
	w.Footprints = slices.DeleteFunc(take[Footprint](&message, lengths[0][2]), func(f Footprint) bool {
		a, ok := m.memory.snapshot(f.Address)
		return !ok || a.host != 0
	})
	if message == nil || len(w.runs) != len(w.kernel.sites) {
		return Work{}, errLost
	}
	for i := range w.places {
		// Addresses that are neighbours only now and then are so by chance, and a compiler cannot know it.
		if p := &w.places[i]; p.loneRequests > 0 && 3*p.joined < 2*p.loneRequests {
			p.requests, p.cost, p.ideal, p.merged = p.loneRequests, p.loneCost, p.loneIdeal, 0
		}
	}
	slices.SortFunc(w.Footprints, func(a, b Footprint) int { return cmp.Compare(a.Address, b.Address) })
	slices.SortFunc(w.places, func(a, b spot) int {
		return cmp.Or(cmp.Compare(a.pc, b.pc), cmp.Compare(a.event, b.event), cmp.Compare(a.space, b.space))
	})
	return w, nil
}

// Scale turns the work of the blocks that ran, which were spread over the grid, into an estimate for all.
// Footprints grow likewise, but no further than the allocations that hold them.
func (m *Machine) Scale(w *Work, ran, blocks int64) {
	w.scale = float64(blocks) / float64(ran)
	for _, n := range []*uint64{&w.Barriers, &w.Path.Cycles, &w.Path.Misses, &w.WaitCycles} {
		*n = uint64(w.scaled(*n))
	}
	if w.HottestAtomics >= 10*uint64(ran) { // a line that every block comes to
		w.HottestAtomics = uint64(w.scaled(w.HottestAtomics))
	}
	used := map[uint64]uint64{}
	for _, f := range w.Footprints {
		a, _ := m.memory.snapshot(f.Address)
		used[a.addr] += f.Bytes
	}
	for i := range w.Footprints {
		f := &w.Footprints[i]
		a, _ := m.memory.snapshot(f.Address)
		grown := max(min(w.scale, float64(a.size)/float64(used[a.addr])), 1)
		for _, n := range []*uint64{&f.Read, &f.Written, &f.Bytes, &f.Fetched} {
			*n = uint64(float64(*n) * grown)
		}
		f.Fetched = max(min(f.Fetched, uint64(float64(f.Bytes)*float64(a.size)/grown/float64(used[a.addr]))), f.Read)
	}
}

func (w *Work) scaled(n uint64) int64 { return int64(float64(n)*w.scale + 0.5) }

// Demand is what a launch asks of each unit of a card, in all.
type Demand struct {
	weigh.Cost     // of warps; its Wavefronts also count shared memory, lines of global memory, and constants
	Global, Mapped Traffic
}

// Traffic is what goes past the L1 cache.
type Traffic struct{ Read, Written, Updated Flow }

// A Flow is sectors, and the requests that they travel in, each within a line of 128 bytes.
type Flow struct{ Sectors, Lines float64 }

// Demand sums the work.
func (w *Work) Demand() (d Demand) {
	for i, runs := range w.runs {
		d.Add(w.kernel.sites[i].total, float64(w.scaled(runs.warps)))
	}
	for i := range w.places {
		p := &w.places[i]
		d.Ops -= float64(w.scaled(p.merged))
		switch {
		case p.space == constantSpace:
			d.Wavefronts += float64(w.scaled(p.cost - p.ideal))
		case p.space == sharedSpace && p.event >= updates:
			d.Wavefronts += float64(w.scaled(p.lines))
		case p.space == sharedSpace:
			d.Wavefronts += float64(w.scaled(p.cost))
		default:
			t := &d.Global
			if p.space == mappedSpace {
				t = &d.Mapped
			}
			flow := []*Flow{&t.Read, &t.Written, &t.Updated}[min(p.event, updates)]
			flow.Sectors, flow.Lines = flow.Sectors+float64(w.scaled(p.deepSectors)), flow.Lines+float64(w.scaled(p.deepLines))
			d.Wavefronts += float64(w.scaled(max(p.lines, p.bytes/128)))
		}
	}
	d.Ops = max(d.Ops, 0)
	return d
}

// Lines returns the work of each line of the source, and last of what has no line, if there is any.
func (m *Machine) Lines(l *Launch, w *Work) []counts.Line {
	lines := map[weigh.Line]*counts.Line{}
	lineAt := func(at weigh.Line) *counts.Line {
		if lines[at] == nil {
			lines[at] = &counts.Line{File: at.File, Line: at.Number}
		}
		return lines[at]
	}
	for i, runs := range w.runs {
		warps, threads := float64(w.scaled(runs.warps)), float64(w.scaled(runs.threads))
		for at, c := range w.kernel.sites[i].Lines {
			if warps == 0 || c == (weigh.Cost{}) {
				continue
			}
			at.File = l.Module.fileName(at.File)
			round := func(each, n float64) int64 { return int64(each*n + 0.5) }
			instructions := round(c.Ops, warps)
			lineAt(at).Add(counts.Tally{
				Instructions: instructions, ThreadInstructions: round(float64(instructions), threads/warps), LocalRequests: round(c.Local, warps),
				FLOPs: round(c.FLOPs, threads), DoubleFLOPs: round(c.DoubleFLOPs, threads),
			})
		}
	}
	worst := map[*counts.Line]*spot{}
	for i := range w.places {
		p := &w.places[i]
		if p.space == constantSpace {
			continue
		}
		file, number := l.Module.locate(p.pc)
		line := lineAt(weigh.Line{File: file, Number: number})
		traffic := []*counts.Traffic{&line.Load, &line.Store, &line.Atomic}
		if p.space == sharedSpace {
			traffic = []*counts.Traffic{&line.SharedLoad, &line.SharedStore, &line.SharedAtomic}
		}
		traffic[min(p.event, updates)].Add(counts.Traffic{Requests: w.scaled(p.requests), Cost: w.scaled(p.cost), Ideal: w.scaled(p.ideal)})
		if merged := min(w.scaled(p.merged), line.Instructions-1); merged > 0 {
			line.ThreadInstructions -= int64(float64(line.ThreadInstructions) * float64(merged) / float64(line.Instructions))
			line.Instructions -= merged
		}
		if q := worst[line]; p.event <= stores && p.excess > 0 && (q == nil || p.cost-p.ideal > q.cost-q.ideal) {
			worst[line], line.Worst = p, m.access(l, p)
		}
	}
	var list []counts.Line
	for _, line := range lines {
		list = append(list, *line)
	}
	slices.SortFunc(list, func(a, b counts.Line) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return list
}

// access describes the worst request at p.
func (m *Machine) access(l *Launch, p *spot) *counts.Access {
	a := &counts.Access{Shared: p.space == sharedSpace, Store: p.event == stores, Size: int(p.wordBytes), Lanes: uint32(p.lanes)}
	e := explainer{launch: l, memory: m.memory, report: report{Address: p.first}}
	first := int64(p.first)
	if a.Shared {
		v := e.sharedVariable()
		a.Array, first = v.Name, first-int64(v.Offset)
	} else {
		// Of the arguments that point into the same allocation, the nearest below is the array.
		owner, _ := m.memory.snapshot(Arena + p.first)
		start := owner.addr
		names, pointers := e.arguments()
		for i, pointer := range pointers {
			if pointer <= Arena+p.first && (pointer > start || pointer == start && a.Array == "") {
				a.Array, start = names[i], pointer
			}
		}
		first -= int64(start - Arena)
	}
	for lane, offset := range p.offsets {
		if a.Lanes>>lane&1 != 0 {
			a.Offsets[lane] = first + int64(offset)
		}
	}
	return a
}
