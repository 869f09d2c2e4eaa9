package rule

import (
	"fmt"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/text/units"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

// implicitSync blames frees, which wait for the whole device without saying so.
func implicitSync(r *replay.Run) []proposal {
	l := r.Log
	var frees tally
	firstIssue, lastIssue := l.Ops[0].Call, l.Ops[len(l.Ops)-1].Call
	for i := 0; i < lastIssue; i++ {
		if l.Calls[i].Kind == record.Free && r.Waited(i) > 0 {
			frees.add(l.Calls[i].Site, i, r.Waited(i))
		}
	}
	if len(frees.lines) == 0 {
		return nil
	}
	all := frees.all()
	// What is freed again and again is allocated as often, and both leave the loop.
	repeats := map[callsite.Site]int{}
	for i := range l.Calls {
		if l.Calls[i].Kind == record.Other {
			repeats[l.Calls[i].Site]++
		}
	}
	allocates := func(i int) bool {
		c := &l.Calls[i]
		return c.Kind == record.Other && (i > firstIssue || repeats[c.Site] > 1) && len(all.members) > 1
	}
	return []proposal{{
		Finding: Finding{
			Site: all.site, Ops: awaited(r, all.members), Count: len(all.members),
			Cause: fmt.Sprintf("Freeing memory%s waited %s for all work on the device, %s in all, and no goroutine could issue more meanwhile.",
				frees.elsewhere(all), times(len(all.members)), units.Duration(all.blame)),
			Fix: "Allocate before the work and call Free after gpu.Sync(), or use gpu.AllocAsync and s.FreeAsync, which don't wait.",
		},
		apply: func(p *replay.Program) bool {
			for i := range p.Steps {
				s := &p.Steps[i]
				if s.Origin != record.None && (s.Kind == model.Free && frees.index[l.Calls[s.Origin].Site] != nil || allocates(s.Origin)) {
					p.Remove(s)
				}
			}
			p.Rewired = true
			return true
		},
	}}
}

// awaited returns the operations that some calls waited for.
func awaited(r *replay.Run, calls []int) []int {
	var ops []int
	for _, c := range calls {
		if r.Waited(c) > 0 {
			ops = append(ops, r.Awaited[c])
		}
	}
	return ops
}
