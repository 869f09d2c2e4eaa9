package rule

import (
	"fmt"
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

// prefetching is single-stream's proposal where nothing shows which kernels need each other. They keep
// their stream and their order, and the uploads get a stream of their own; then the downloads too.
func prefetching(r *replay.Run, stream int, ops []int) (proposals []proposal) {
	l := r.Log
	var moved, all []int
	var fix string
	for _, side := range []struct {
		kind record.OpKind
		name string
		join phrase
	}{{record.Upload, "up", afterUpload}, {record.Download, "down", beforeDownload}} {
		var copies tally
		for _, op := range ops {
			if o := &l.Ops[op]; o.Kind == side.kind && !mostlyOverhead(r.Card, o.Bytes) {
				copies.add(l.Place(op), op, o.Duration())
			}
		}
		if len(copies.lines) == 0 {
			continue
		}
		moved = slices.DeleteFunc(slices.Clone(ops), func(op int) bool { return copies.index[l.Place(op)] == nil || l.Ops[op].Kind != side.kind })
		all = slices.Sorted(slices.Values(slices.Concat(all, moved)))
		fix = sentences(fix, sideStream.in(l, side.name, theOps(l, moved)), side.join.in(l))
		chosen := &blamedLine{members: all}
		proposals = append(proposals, proposal{
			Finding: Finding{
				Site: l.Place(all[0]), Ops: all, Count: len(all), Fix: fix,
				Cause: fmt.Sprintf("%s shared %s with the kernels, and a stream runs one operation at a time, so nothing overlapped.",
					count(len(all), "copy", "copies"), streamName(stream)),
			},
			apply: func(p *replay.Program) bool {
				p.Aside(chosen.has)
				return true
			},
		})
	}
	return proposals
}
