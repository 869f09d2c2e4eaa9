package sim

import (
	"fmt"
	"hash/maphash"
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu"
)

// A repeat is a launch that a program has made before. Programs time a kernel by launching it hundreds of times. If a
// launch left all the memory that it uses as it was, and that is still so, it would do just the same again, and needn't run.
type repeat struct {
	result cpu.Result
	sum    uint64 // of the memory that it used, after it ran; 0 if that wasn't taken
	idle   bool   // it changed nothing
	runs   int
}

// Limits on what is remembered. A launch that has changed memory so often is taken to go on doing so.
const mostRepeats, mostChanges = 256, 3

var seed = maphash.MakeSeed()

// performInProgram is perform for a whole program, which never samples.
func (l *launching) performInProgram() {
	g, k := l.d.guest, &l.launch.Module.Kernels[l.launch.Kernel]
	key := fmt.Sprintf("%p %v %v %d %s", k, l.launch.Grid, l.launch.Block, l.launch.Shared, l.launch.Args)
	r, before := g.repeats[key], uint64(0)
	if r != nil && r.runs <= mostChanges {
		if before = l.d.sumOf(r.result.Touched); r.idle && before != 0 && before == r.sum {
			l.finish(r.result, nil)
			return
		}
	}
	start := time.Now()
	result, err := l.run(cpu.Whole)
	l.finish(result, err)
	if err != nil {
		return
	}
	switch {
	case !k.Pure || len(result.Output) > 0:
	case r == nil:
		if len(g.repeats) == mostRepeats {
			clear(g.repeats)
		}
		g.repeats[key] = &repeat{result: result}
	case before != 0:
		same := slices.EqualFunc(r.result.Touched, result.Touched, func(a, b cpu.Piece) bool { return a.Address == b.Address && a.End() == b.End() })
		r.result, r.sum = result, l.d.sumOf(result.Touched)
		if r.idle = same && r.sum == before; r.idle {
			r.runs = 0
			return
		}
		r.runs++
	}
	l.d.keepPace(l.name, time.Since(start))
}

// sumOf hashes memory from the first byte of each piece to its last. It returns 0 if some has been freed.
func (d *Device) sumOf(pieces []cpu.Piece) uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	var done uint64
	for _, p := range slices.SortedFunc(slices.Values(pieces), func(a, b cpu.Piece) int { return int(a.Address - b.Address) }) {
		if from := max(p.Address, done); from < p.End() {
			data, err := d.machine.Bytes(from, int(p.End()-from))
			if err != nil {
				return 0
			}
			_, _ = h.Write(data) // which never fails
			done = p.End()
		}
	}
	return h.Sum64() | 1
}

// pace follows the real time that a program's kernels take.
type pace struct{ spent, due time.Duration }

// slowProgram is when a program is first said to be large.
const slowProgram = 10 * time.Second

// keepPace says, ever more rarely, that a program takes long, and how much is known to be left.
func (d *Device) keepPace(kernel string, took time.Duration) {
	p := &d.guest.pace
	if p.spent += took; p.spent < max(p.due, slowProgram) {
		return
	}
	p.due = 6 * p.spent
	d.mu.Lock()
	queued := d.launches.queued
	d.mu.Unlock()
	left := ""
	if queued > 0 {
		left = fmt.Sprintf(" The %d that are queued would take about %s more.", queued, roughly(took.Seconds()*float64(queued)))
	}
	notice.Printf("This program is large for the simulator: its kernels have taken %s so far, and a launch of %s takes about %.2g s.%s "+
		"Use smaller sizes or fewer repeats, or a card.", roughly(p.spent.Seconds()), kernel, took.Seconds(), left)
}
