package rule

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

// pageableCopy blames copies that the driver had to stage through a buffer of its own.
func pageableCopy(r *replay.Run) []proposal {
	l := r.Log
	var copies tally
	var bytes float64
	var took time.Duration
	for op := range l.Ops {
		if o := &l.Ops[op]; o.Pageable && o.Call != record.None {
			call := &l.Calls[o.Call]
			copies.add(l.Place(op), op, max(o.Duration(), call.End-call.Start))
			bytes, took = bytes+float64(o.Bytes), took+o.Duration()
		}
	}
	if len(copies.lines) == 0 {
		return nil
	}
	all := copies.all()
	how := "which goes through the driver's staging buffer and holds up the host"
	if l.Ops[copies.main().members[0]].Staged {
		how = "which gpunb stages at " + speed(bytes, took) + " while the host waits"
	} else if bytes/float64(len(all.members)) > float64(r.Card.Link.Staging) {
		how = "which the driver stages at " + speed(bytes, took) + " while the host waits and can issue nothing else"
	}
	return []proposal{{
		Finding: Finding{
			Site: all.site, Ops: all.members, Count: len(all.members),
			Cause: fmt.Sprintf("%s%s used pageable host memory, %s.", count(len(all.members), "copy", "copies"), copies.elsewhere(all), how),
			Fix:   pinningFix(l, &copies),
		},
		note: r.LinkNote, inPipeline: pinningFix(l, &copies),
		apply: func(p *replay.Program) bool {
			p.Pin()
			return true
		},
	}}
}

func pinningFix(l *record.Log, copies *tally) string {
	var names, edits []string
	for _, line := range copies.lines {
		op := line.members[0]
		if q := quoted(l, op); q.Makes == "host" {
			edit := fmt.Sprintf("Download makes a pageable slice each time, so%s write %s, with %s", at(line.site),
				code("%s.DownloadTo(host)", q.Whole), code("host := %s", array(l, op, pinnedArray, q.Whole+".Len()", "")))
			if len(line.members) > 1 {
				edit += " for each turn"
			}
			edits = append(edits, edit+".")
			continue
		}
		names = append(names, theSlice(l, op))
		if other := slices.IndexFunc(line.members, func(m int) bool { return l.Ops[m].Kind != l.Ops[op].Kind }); other >= 0 {
			names = append(names, theSlice(l, line.members[other]))
		}
	}
	if len(names) == 0 {
		return sentences(append(edits, "Pinning is slow, so do it once, "+beforehand.in(l)+".")...)
	}
	op := copies.main().members[0]
	name := cmp.Or(quoted(l, op).Host, "host")
	return sentences(append(edits, pin.in(l, list(names), array(l, op, pinnedArray, "n", name), array(l, op, pageableArray, "n", name), beforehand.in(l)))...)
}
