package rule

import (
	"fmt"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/text/units"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

// implicitSync blames frees, which wait for the whole device without saying so.
func implicitSync(r *replay.Run) []proposal {
	l := r.Log
	frees, made := churn(r)
	if len(frees.lines) == 0 {
		return nil
	}
	all := frees.all()
	fix := fmt.Sprintf("Move %s %s.", theCalls(l, frees.lines), afterwards.in(l))
	if len(made.lines) > 0 {
		fix = sentences(setUpFix(l, made.lines), fix)
	}
	return []proposal{{
		Finding: Finding{
			Site: all.site, Ops: awaited(r, all.members), Count: len(all.members),
			Cause: fmt.Sprintf("Freeing memory%s waited %s for all work on the device, %s in all, and no %s could issue more meanwhile.",
				frees.elsewhere(all), times(len(all.members)), units.Duration(all.blame), l.Language.Thread()),
			Fix: keepMemory.in(l, fix),
		},
		apply: func(p *replay.Program) bool {
			for i := range p.Steps {
				s := &p.Steps[i]
				if s.Origin != record.None && churns(&l.Calls[s.Origin], &frees, &made) {
					p.Remove(s)
				}
			}
			return true
		},
	}}
}

// churn returns the frees that waited with work still to issue, and the allocations that go with them:
// what is freed again and again is allocated as often.
func churn(r *replay.Run) (frees, made tally) {
	l := r.Log
	firstIssue, lastIssue := l.Ops[0].Call, l.Ops[len(l.Ops)-1].Call
	repeats, freed := map[record.Place]int{}, 0
	for i := range l.Calls {
		if c := &l.Calls[i]; c.Kind == record.Free && i < lastIssue && r.Waited(i) > 0 {
			frees.add(c.Place(), i, r.Waited(i))
			freed++
		} else if allocates(c) {
			repeats[c.Place()]++
		}
	}
	for i := range l.Calls {
		if c := &l.Calls[i]; freed > 0 && allocates(c) && (i > firstIssue || repeats[c.Place()] > 1) {
			made.add(c.Place(), i, 0)
		}
	}
	return frees, made
}

// churns reports whether a call is on one of the lines that churn returned.
func churns(c *record.Call, frees, made *tally) bool {
	return c.Kind == record.Free && frees.index[c.Place()] != nil || allocates(c) && made.index[c.Place()] != nil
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
