// Package weigh says what each site of a kernel costs on a card, by reading what the
// host's compiler makes of it when it optimises. That compiler removes dead code,
// hoists invariants, unrolls, and fuses multiplications much as a card's does, and its
// assembly shows every type and every dependence. The code is never run.
//
// For instance, package instrument turns
//
//	for (int k = 0; k < n; k++) sum += a[k] * b[k];
//
// into a loop that starts with a marker, and g++ makes of that
//
//	.L3:	__gpunb turn 2
//		vmovss (%rdi,%rax), %xmm1
//		vfmadd231ss (%rsi,%rax), %xmm1, %xmm0
//		addq $4, %rax
//		cmpq %rax, %rdx
//		jne .L3
//
// The steps are these.
//
//  1. parse.go, with x86.go or arm64.go, turns each line into loads, stores and operations of a
//     class (class.go). Moves cost nothing, and the stack counts as registers, of which a card has more.
//  2. flow.go finds the basic blocks, the loops, and the site that each block starts in.
//  3. schedule.go goes through each block. This one is a loop with a count, which a card's compiler
//     unrolls, so the last three instructions nearly vanish. Site 2 then costs two loads and one
//     multiply-add. Its loads don't wait for each other, so many turns share one round trip to memory.
//  4. A site's cost is that of all its instructions over the count of its markers, since unrolling
//     and inlining copy both.
package weigh

import "cmp"

// Kernel is the cost of one kernel.
type Kernel struct {
	Sites      []Site // by number
	Live       int    // the most values that are live at once
	Restricted bool   // it has a __restrict__ parameter, so its loads may pass its stores
}

// Site is the cost of one warp's run through a stretch of source.
type Site struct {
	Lines  map[Line]Cost
	Cycles float64 // that a lone warp takes, if all its loads hit the L1 cache
	Rounds float64 // of loads from global memory, each of which must wait for the one before
	Live   int     // the most values that are live at once
	Form   Form
	Waits  bool // it is in a loop that reads a clock
}

// Form is what the optimiser has made of a site.
type Form uint32

// The forms.
const (
	Plain  Form = iota
	Rolled      // a loop that stays one
	Folded      // a loop that has become straight code, and part of the site around it
)

// Line is a line of the user's source.
type Line struct {
	File   string
	Number int
}

// Compare orders lines.
func (l Line) Compare(m Line) int { return cmp.Or(cmp.Compare(l.File, m.File), l.Number-m.Number) }

// Cost counts instructions. The last two count operations of each thread that takes part.
type Cost struct {
	Ops                float64 // all
	Logic              float64 // comparisons, shifts and the like, for which a card has half the lanes
	Double, Special    float64
	Local              float64 // loads and stores of local memory
	Wavefronts         float64 // of the load and store unit, for those and for shuffles
	FLOPs, DoubleFLOPs float64
}

// Add adds so many times d.
func (c *Cost) Add(d Cost, times float64) {
	c.Ops += d.Ops * times
	c.Logic += d.Logic * times
	c.Double += d.Double * times
	c.Special += d.Special * times
	c.Wavefronts += d.Wavefronts * times
	c.Local += d.Local * times
	c.FLOPs += d.FLOPs * times
	c.DoubleFLOPs += d.DoubleFLOPs * times
}

// Kernels weighs the kernel that each entry is or calls, in assembly for a Go architecture.
// Lines of files for which ours is true count as the user's line before them.
func Kernels(assembly, arch string, entries []string, sites int, ours func(file string) bool) []Kernel {
	s := syntax{x86Register, decodeX86}
	if arch == "arm64" {
		s = syntax{arm64Register, decodeARM64}
	}
	functions := parse(assembly, s, ours)
	kernels := make([]Kernel, len(entries))
	for i, name := range entries {
		kernel := cmp.Or(functions[name], &function{})
		for _, in := range kernel.code {
			if f := functions[in.target]; f != nil && f.kernelLine > 0 {
				kernel = f
			}
		}
		kernels[i] = weighKernel(kernel, functions, sites)
	}
	return kernels
}
