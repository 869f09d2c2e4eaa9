package rule

import (
	"fmt"
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/profile"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/text/units"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

// leastBatch is how many small copies are worth gathering into one.
const leastBatch = 8

// smallCopies blames many copies that each spent longer on overhead than on moving data.
func smallCopies(r *replay.Run) []proposal {
	l := r.Log
	var copies tally
	var bytes float64
	var took time.Duration
	found := batches(r, r.Steps, func(int) bool { return true })
	for _, batch := range found {
		for _, i := range batch {
			s := &r.Steps[i]
			overhead := max(s.Cost+s.Tail+min(s.Gap, r.Pause), s.Duration+r.Card.Delays.CopyGap)
			copies.add(l.Place(s.Op), s.Op, overhead)
			bytes, took = bytes+float64(s.Bytes), took+overhead
		}
	}
	if len(copies.lines) == 0 {
		return nil
	}
	all := copies.all()
	n := len(all.members)
	return []proposal{{
		Finding: Finding{
			Site: all.site, Ops: all.members, Count: n,
			Cause: fmt.Sprintf("%s of about %s%s each took %s, mostly in overhead, which makes %s on a link that can do %s.",
				count(n, "copy", "copies"), units.Bytes(bytes/float64(n)), copies.elsewhere(all),
				units.Duration(took/time.Duration(n)), speed(bytes, took), units.Rate(r.Card.Link.Upload)),
			Fix: gatheringFix(l, &copies, len(found)),
		},
		note: r.LinkNote,
		apply: func(p *replay.Program) bool {
			for _, batch := range batches(r, p.Steps, all.has) {
				// Uploads gather before the first is needed, and downloads after the last is ready.
				into := batch[0]
				if p.Steps[into].Kind == model.Download {
					into = batch[len(batch)-1]
				}
				for _, i := range batch {
					if i != into {
						p.Merge(&p.Steps[into], &p.Steps[i])
					}
				}
			}
			return true
		},
	}}
}

func gatheringFix(l *record.Log, copies *tally, batches int) string {
	byKind := map[record.OpKind][]int{}
	for _, op := range copies.all().members {
		byKind[l.Ops[op].Kind] = append(byKind[l.Ops[op].Kind], op)
	}
	whole := array(l, copies.main().members[0], pinnedArray, "total", "all")
	fix, call := gather.in(l, whole, beforehand.in(l)), copyAsync.in(l)
	if !slices.ContainsFunc(copies.lines, func(line *blamedLine) bool { return !evenlySpaced(l, line.members) }) {
		if fix = "The parts lie side by side already."; slices.ContainsFunc(copies.lines, func(line *blamedLine) bool { return hasGaps(l, line.members) }) {
			fix, call = "The parts are evenly spaced rows.", copy2DAsync.in(l)
		}
		if slices.ContainsFunc(copies.lines, func(line *blamedLine) bool { return l.Ops[line.members[0]].Pageable }) {
			fix += " Pin their " + hostArray.in(l) + " with " + code("%s", whole) + ", " + beforehand.in(l) + "."
		}
	}
	if ops := byKind[record.Upload]; ops != nil {
		fix += fmt.Sprintf(" Replace %s by one %s of them all where the first was, with every part filled by then.", theOps(l, ops), code("%s", call))
	}
	if ops := byKind[record.Download]; ops != nil {
		fix += fmt.Sprintf(" Replace %s by one %s of them all where the last was.", theOps(l, ops), code("%s", call))
	}
	if batches > max(len(copies.lines), len(byKind)) {
		fix += " Where waits remain between them, make one such copy for each unbroken run."
	}
	return fix
}

// evenlySpaced reports whether some copies of one size step evenly through one buffer and one slice.
func evenlySpaced(l *record.Log, ops []int) bool {
	if len(ops) < 2 || slices.ContainsFunc(ops, func(op int) bool { return len(l.Ops[op].Memory) != 2 || l.Ops[op].Memory[0].Rows > 0 }) {
		return false
	}
	for n, op := range ops {
		for side, a := range l.Ops[op].Memory {
			first, second := l.Ops[ops[0]].Memory[side], l.Ops[ops[1]].Memory[side]
			if second.Offset < first.Offset+first.Bytes || a.Buffer != first.Buffer || a.Bytes != first.Bytes ||
				a.Offset != first.Offset+uint64(n)*(second.Offset-first.Offset) {
				return false
			}
		}
	}
	return true
}

// hasGaps reports whether evenly spaced copies leave memory out between them.
func hasGaps(l *record.Log, ops []int) bool {
	return !slices.EqualFunc(l.Ops[ops[0]].Memory, l.Ops[ops[1]].Memory, func(a, b record.Access) bool { return a.Offset+a.Bytes == b.Offset })
}

// mostlyOverhead reports whether a copy's fixed costs exceed the time to move its data.
func mostlyOverhead(card *profile.Profile, bytes int64) bool {
	overhead := card.Calls.Copy + card.Delays.Copy + card.Delays.CopyGap
	return float64(bytes)/card.Link.Upload < overhead.Seconds()
}

// batches returns the sets of small copies that could be one: those in one
// direction that a thread makes without waiting for the device in between.
func batches(r *replay.Run, steps []replay.Step, among func(op int) bool) [][]int {
	small := func(s *replay.Step) bool {
		if !among(s.Op) || !mostlyOverhead(r.Card, s.Bytes) {
			return false
		}
		// Data that comes down only to go up again cannot wait for the rest.
		if s.Kind == model.Download {
			return !r.Flow().Read[s.Op]
		}
		return len(r.Flow().Producers[s.Op]) == 0
	}
	var all [][]int
	for _, stretch := range replay.Stretches(steps, r.Hiccup, func(s *replay.Step) bool { return s.Queues() || s.Kind == model.Host }) {
		for _, kind := range []model.Kind{model.Upload, model.Download} {
			var lines tally
			for _, i := range stretch {
				if steps[i].Kind == kind && small(&steps[i]) {
					lines.add(r.Log.Place(steps[i].Op), i, 0)
				}
			}
			// A line with many turns has its own array. Those with few share one, if they have as many.
			few := make([][]int, leastBatch)
			for _, line := range lines.lines {
				if turns := len(line.members); turns >= leastBatch {
					all = append(all, line.members)
				} else {
					few[turns] = append(few[turns], line.members...)
				}
			}
			for _, batch := range few {
				if slices.Sort(batch); len(batch) >= leastBatch {
					all = append(all, batch)
				}
			}
		}
	}
	return all
}
