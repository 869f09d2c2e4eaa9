package cpu

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/suspect"
)

// Causes of a note, as in runner/protocol.h, and one that is found here.
const (
	lostUpdate = iota
	raced
	unset
	unsetShared
	overrun
)

// A note is something that a launch did which only earns a warning.
type note struct {
	Cause, Address uint64
	By, Other      party
}

type party struct{ Block, Thread, PC, Mark uint64 }

const unknownBlock = ^uint64(0)

var markVerbs = [marks]string{"read", "wrote", "wrote", "atomically updated", "atomically updated", "read", "wrote"}

// A flawKey makes one flaw of all the notes of a line that have one cause.
type flawKey struct {
	cause uint64
	sourceLine
}

// flawAt returns the same flaw each time that a line has a note's cause.
func (m *Module) flawAt(kernel int, n *note) *suspect.Flaw {
	if m.flaws == nil {
		m.flaws = map[flawKey]*suspect.Flaw{}
	}
	var at sourceLine
	if at.file, at.line = m.locate(n.By.PC); at.line == 0 {
		at.file = m.Kernels[kernel].Name
	}
	key := flawKey{max(n.Cause, raced), at}
	if m.flaws[key] == nil {
		m.flaws[key] = &suspect.Flaw{}
	}
	return m.flaws[key]
}

// takeNotes gives the running launch its flaws, and warns at once of those that are races.
func (m *Machine) takeNotes(l *Launch, body []byte) {
	notes := make([]note, len(body)/binary.Size(note{}))
	_, _ = binary.Decode(body, binary.LittleEndian, notes) // the length fits
	slices.SortFunc(notes, func(a, b note) int {
		return cmp.Or(cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.By.Block, b.By.Block), cmp.Compare(a.By.PC, b.By.PC))
	})
	// Whether a later block's read of the same memory is noted depends on which worker ran it.
	firstReader := map[uint64]uint64{}
	for _, n := range notes {
		if n.Cause == unset {
			a, _ := m.memory.snapshot(n.Address)
			if block, ok := firstReader[a.addr]; ok && block != n.By.Block {
				continue
			}
			firstReader[a.addr] = n.By.Block
		}
		flaw := l.Module.flawAt(l.Kernel, &n)
		if slices.Contains(m.flaws, flaw) {
			continue
		}
		m.flaws = append(m.flaws, flaw)
		flaw.Describe(func() string { return m.explainNote(l, &n) })
		if n.Cause <= raced && flaw.Tell() {
			m.warnings = append(m.warnings, flaw.String())
		}
	}
}

func (l *Launch) heading(by party) string {
	text := "kernel " + l.Module.Kernels[l.Kernel].Name
	if by.Block == unknownBlock {
		return text
	}
	return fmt.Sprintf("%s%s, block %s, thread %s", text, at(l.Module.locate(by.PC)), triple(coordinates(by.Block, l.Grid)), triple(coordinates(by.Thread, l.Block)))
}

func (m *Machine) explainNote(l *Launch, n *note) string {
	e := explainer{report: report{Address: n.Address, Thread: n.By.Thread, OtherThread: n.Other.Thread}, launch: l, memory: m.memory}
	e.words = l.Module.dialect(l.Module.locate(n.By.PC))
	start, did := l.heading(n.By)+": warning: ", markVerbs[n.By.Mark]+" "+e.offset()
	switch n.Cause {
	case unset:
		return start + did + ", which was never written. On a card it holds whatever was there before, not the simulator's zeros; " +
			"set it first, with " + e.worded("gpu.Upload, Memset", "cudaMemcpy, cudaMemset") + " or an earlier kernel, or check the index"
	case unsetShared:
		return start + did + ", which was never written. Shared memory starts each block with whatever was there before; " +
			e.words.Say("set every element that is read, and put __syncthreads() after that")
	}
	other := "an earlier block " + markVerbs[n.Other.Mark]
	if o := n.Other; o.Block != unknownBlock {
		block := "the same block"
		if o.Block != n.By.Block {
			block = "block " + triple(coordinates(o.Block, l.Grid))
		}
		other = fmt.Sprintf("thread %s of %s %s%s", triple(coordinates(o.Thread, l.Block)), block, markVerbs[o.Mark], at(l.Module.locate(o.PC)))
	}
	return fmt.Sprintf("%srace on global memory: %s, which %s, and nothing orders the two. %s", start, did, other, e.words.Say(e.cure(n)))
}

func (e *explainer) cure(n *note) string {
	either := func(marks ...uint64) bool {
		return slices.Contains(marks, n.By.Mark) || slices.Contains(marks, n.Other.Mark)
	}
	if cure := e.extremeCure(n); cure != "" {
		return cure
	}
	sameBlock := n.By.Block == n.Other.Block
	switch {
	case n.Cause == lostUpdate:
		return "On a card such updates overlap, and most are lost; use atomicAdd or another atomic function, or give each thread its own element"
	case either(added, claimed) && !either(loaded):
		return "On a card the plain store may come at any time among the atomics; set the value before the launch, with " + e.worded("gpu.Upload or Memset", "cudaMemcpy or cudaMemset")
	case !either(loaded):
		return "On a card either value may be the one that stays; let one thread store it, give each its own element, or combine them with an atomic function such as atomicAdd or atomicMax"
	case either(added) && !sameBlock:
		return "On a card the read may come at any time among the atomics; use the value that the atomic function returns, or read the result in a later launch"
	case sameBlock:
		return "On a card either may come first; put " + e.barrierToAdd() + " between the two, or if other blocks use the same elements, write to a second buffer"
	}
	return "On a card blocks run in any order, and __syncthreads() doesn't wait for other blocks; write to a second buffer, or split the kernel into two launches"
}
