package cpu

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/cache"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu/weigh"
)

// optimise builds the source a second time, and returns the assembly.
func (b *build) optimise(o options) (string, error) {
	rewritten, _, err := b.rewrite(o, true)
	if err != nil {
		return "", err
	}
	flags := slices.Concat(b.tools.weighingFlags(), b.unit.deviceFlags(), []string{o.standard})
	if b.source.GoNames != nil && !b.tools.clang { // a line whose instructions all come from gpunb/go.h must still be named
		flags = append(flags, "-gstatement-frontiers")
	}
	return cache.Value(b.tools.cache, cache.Digest(append(flags, b.tools.version, rewritten.Text)...), func(string) (string, error) {
		assembly, _, err := b.tool(rewritten.Text, true, append(flags, "-xc++-cpp-output", "-o", "-", "-")...)
		assembly, _, _ = strings.Cut(assembly, "\t.section\t.debug_")
		return assembly, err
	})
}

// weigh returns what each kernel's sites cost.
func (img *image) weigh(assembly string, sites int) []weigh.Kernel {
	var entries []string
	for i, e := range img.Entries {
		entries = append(entries, cmp.Or(e.Symbol, entryPrefix+strconv.Itoa(i)))
	}
	return weigh.Kernels(assembly, runtime.GOARCH, entries, sites, isOurs)
}

// A site is the cost of a weigh.Site under a limit on registers.
type site struct {
	Lines map[weigh.Line]weigh.Cost
	total weigh.Cost
}

// MaxRegisters is the most that a card gives a thread.
const MaxRegisters = 255

// Besides its live values, a thread has registers for addresses' upper halves, and for loads on their way.
const spareRegisters = 8

// Fit gives the kernel at most so many registers, and spills what doesn't fit. It is called before any launch.
func (k *Kernel) Fit(registers int) {
	// A compiler that is short of registers first gives up the spare ones.
	spilled := func(live int) int { return max(live-registers, 0) }
	k.Registers, k.Local = min(k.weights.Live+spareRegisters, registers), 0
	k.sites, k.siteTable = make([]site, len(k.weights.Sites)), nil
	for i, s := range k.weights.Sites {
		if s.Waits { // its instructions are part of the waiting
			s = weigh.Site{Form: s.Form}
		}
		for _, f := range []float64{s.Cycles, s.Rounds} {
			k.siteTable = binary.LittleEndian.AppendUint32(k.siteTable, math.Float32bits(float32(f)))
		}
		k.siteTable = binary.LittleEndian.AppendUint32(k.siteTable, uint32(s.Form))
		own := &k.sites[i]
		own.Lines = map[weigh.Line]weigh.Cost{}
		for _, line := range slices.SortedFunc(maps.Keys(s.Lines), weigh.Line.Compare) {
			c := s.Lines[line]
			if c.Local > 0 {
				k.Local = k.arrays
			}
			// An instruction needs a value from memory as often as values lie there.
			c.Add(weigh.Cost{Ops: 1, Local: 1, Wavefronts: weigh.LocalWavefronts}, c.Ops*float64(spilled(s.Live))/float64(max(s.Live, 1)))
			own.Lines[line] = c
			own.total.Add(c, 1)
		}
	}
	k.Local += 4 * spilled(k.weights.Live)
}
