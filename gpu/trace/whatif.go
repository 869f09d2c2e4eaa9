package trace

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/profile"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

// Change is a supposition for WhatIf.
type Change struct {
	apply func(*replay.Program) error
}

// Pinned supposes that every copy's host memory is pinned.
func Pinned() Change {
	return Change{func(p *replay.Program) error {
		p.Pin()
		return nil
	}}
}

// CopyEngines supposes that the card has n copy engines: with 0 copies exclude
// kernels, with 1 the directions take turns, and with more each has its own.
func CopyEngines(n int) Change {
	return Change{func(p *replay.Program) error {
		if n < 0 {
			return fmt.Errorf("a card cannot have %d copy engines: use 0, 1 or 2", n)
		}
		p.SetCopyEngines(min(n, 2))
		return nil
	}}
}

// OnProfile supposes another card: one of the simulator's profiles, such as
// "gtx750ti", or the path of a profile's file. Kernel times are scaled by the two
// cards' arithmetic and memory speeds, so they are rough.
func OnProfile(name string) Change {
	return Change{func(p *replay.Program) error {
		card, err := profile.Load(strings.TrimPrefix(name, "sim:"))
		if err == nil {
			p.MoveTo(card)
		}
		return err
	}}
}

// WhatIf returns the trace that the same calls would leave after some changes,
// made in the order given. It runs nothing: the recorded work is scheduled again
// in the simulator's model, so the result is marked simulated.
func (t *Trace) WhatIf(changes ...Change) (*Trace, error) {
	p := t.replayed().Program()
	for _, c := range changes {
		if c.apply == nil {
			return nil, errors.New("trace: what if: empty Change: use trace.Pinned, trace.CopyEngines or trace.OnProfile")
		}
		if err := c.apply(p); err != nil {
			return nil, fmt.Errorf("trace: what if: %w", err)
		}
	}
	return New(p.Log()), nil
}
