package sim

import (
	"fmt"
	"slices"

	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu"
)

// perform gives the launch its work. If only that is wanted, a large launch runs a sample of
// its blocks and becomes a debt. So does any whose input is owed, rather than make that be paid.
func (l *launching) perform() {
	g := l.d.owed
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.accounts) == 0 && !l.estimated {
		l.finish(l.run(cpu.Whole))
		return
	}

	reach := g.machine.Reach(&l.launch)
	sampling, mapped := cpu.IfLarge, false
	for a, use := range reach {
		if c := g.latest(a.Address); isOwed(c) && (!l.estimated || use.Indices && c.changedBy != "") {
			sampling = cpu.OnStaleIndices
		} else if isOwed(c) {
			sampling = max(sampling, cpu.OnStaleInput)
		}
		mapped = mapped || a.Mapped // the host may use it at any time
	}
	stale := sampling != cpu.IfLarge

	d := &debt{run: func() (cpu.Result, error) { return l.run(cpu.Whole) }, done: l.finish}
	if !mapped && (stale || l.estimated) {
		sample, err := l.run(sampling)
		if err != nil {
			l.finish(sample, err)
			return
		}
		used := l.allocationsIn(&sample.Work)
		if sample.Sampled > 0 && !strays(used, reach) {
			if d.afresh = l.writesAfresh(used, reach); l.estimated && !g.full() {
				l.postpone(d, &sample, used, reach)
				return
			}
		}
	}
	if stale {
		g.add(d, reach)
		g.settle(d)
		return
	}
	for a, use := range reach {
		if c := g.latest(a.Address); c != nil && use.Writes {
			g.change(c.account)
		}
	}
	l.finish(l.run(cpu.Whole))
}

type usage struct{ read, written bool }

func (l *launching) allocationsIn(w *cpu.Work) map[cpu.Allocation]usage {
	used := map[cpu.Allocation]usage{}
	for _, f := range w.Footprints {
		a := l.d.machine.AllocationAt(f.Address)
		used[a] = usage{used[a].read || f.Read > 0, used[a].written || f.Written > 0}
	}
	return used
}

// strays reports whether a launch came to an allocation by a pointer in memory.
func strays(used map[cpu.Allocation]usage, reach map[cpu.Allocation]cpu.Use) bool {
	for a, how := range used {
		if use, known := reach[a]; !known || how.written && !use.Writes {
			return true
		}
	}
	return false
}

func (l *launching) writesAfresh(used map[cpu.Allocation]usage, reach map[cpu.Allocation]cpu.Use) bool {
	for a := range reach {
		whole := func(e driver.Extent) bool { return uint64(e.Ptr) == a.Address && e.Bytes == int64(a.Size) }
		if isOwed(l.d.owed.latest(a.Address)) && (used[a] != usage{written: true} || !slices.ContainsFunc(l.launch.Buffers, whole)) {
			return false
		}
	}
	return true
}

func (l *launching) postpone(d *debt, sample *cpu.Result, used map[cpu.Allocation]usage, reach map[cpu.Allocation]cpu.Use) {
	g := l.d.owed
	g.add(d, reach)
	for _, c := range d.in {
		pair := [2]string{c.changedBy, l.name}
		if how := used[c.Allocation]; how.read && !how.written && c.changedBy != "" && !g.told[pair] {
			g.told[pair] = true
			notice.Printf("Kernel %s reads the output of %s, which the simulator has only sampled, so it was measured on the old values. "+
				"If its work depends on them, launch %[2]s and download its output first, or use a smaller size.", l.name, c.changedBy)
		}
	}
	for _, c := range d.out {
		if used[c.Allocation].written {
			c.changedBy = l.name
		}
	}
	if blocks := l.launch.Blocks(); sample.Sampled < blocks {
		g.machine.Scale(&sample.Work, sample.Sampled, blocks)
		l.sampled = sample.Sampled
	}
	l.did, l.debt = &sample.Work, d
}

// announceOwed says why a launch that was only sampled now takes long.
func (l *launching) announceOwed(estimate string) {
	if l.launch.Product != nil {
		notice.Printf("%s was only timed when it was measured. Now its product is needed, so the host computes it: about %s. "+
			"To avoid that, interrupt it and use a new buffer or overwrite all of this one.", l.name, estimate)
		return
	}
	notice.Printf("Kernel %s was only sampled when it was measured. Now %s is needed, which it may write, so it runs in full: about %s. "+
		"To avoid that, interrupt it and use a new buffer or overwrite all of this one; or, if the kernel only reads it, declare it const and measure again.",
		l.name, l.d.machine.NameOf(&l.launch, l.debt.wanted), estimate)
}

// checkStrangers fails a whole run that has met the ledger's memory where perform could not foresee it.
func (l *launching) checkStrangers(w *cpu.Work) error {
	g := l.d.owed
	if len(g.accounts) == 0 {
		return nil
	}
	used := l.allocationsIn(w)
	for a, how := range used {
		if c := g.latest(a.Address); c == nil || !isOwed(c) && !how.written {
			delete(used, a)
		}
	}
	if !strays(used, g.machine.Reach(&l.launch)) {
		return nil
	}
	return &driver.Error{Code: driver.LaunchFailed, Message: fmt.Sprintf(
		"kernel %s used a buffer of a launch that the simulator has only sampled, through a stored pointer or by casting const away, "+
			"so the results of both are wrong; pass the buffer to the kernel as an argument that isn't const", l.name)}
}
