package rule

import (
	"fmt"
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

// syncInLoop blames waits, and blocking copies, after which a goroutine had more work to issue.
func syncInLoop(r *replay.Run) []proposal {
	l := r.Log
	lastIssue := map[int64]int{}
	for op := range l.Ops {
		if c := l.Ops[op].Call; c != record.None {
			lastIssue[l.Calls[c].Goroutine] = c
		}
	}
	var waits tally
	for i := range l.Calls {
		c := &l.Calls[i]
		// A device-wide wait also makes its goroutine wait for the others' work.
		if asksToWait(r, i) && (i < lastIssue[c.Goroutine] || c.Kind == record.SyncDevice && i < l.Ops[len(l.Ops)-1].Call) {
			waits.add(c.Site, i, r.Waited(i))
		}
	}

	var proposals []proposal
	for _, chosen := range waits.choices() {
		if chosen.blame == 0 && len(chosen.members) < 2 {
			continue
		}
		call := waits.index[chosen.site].members[0]
		first := &l.Calls[call]
		op, _ := r.Ops(call)
		what, fix := "waited for the device", "Issue all of the work first, and call gpu.Sync() once at the end."
		if first.Kind == record.Issue {
			what, fix = "waited for a blocking copy", "Use s.CopyAsync in place of the blocking copy, and call gpu.Sync() once at the end."
		}
		proposals = append(proposals, proposal{
			Finding: Finding{
				Site: chosen.site, Ops: awaited(r, chosen.members), Count: len(chosen.members),
				Cause: fmt.Sprintf("The host %s %s%s with more work still to issue, so that work could not start until the earlier had ended.",
					what, times(len(chosen.members)), waits.elsewhere(chosen)),
				Fix: fix + insteadOfWaiting(r, chosen),
			},
			// Gathering small copies does away with their waits too.
			lastResort: first.Kind == record.Issue && mostlyOverhead(r.Card, l.Ops[op].Bytes),
			apply: func(p *replay.Program) bool {
				for i := range p.Steps {
					if s := &p.Steps[i]; chosen.has(s.Origin) && s.Op != record.None {
						s.Unblock()
					} else if chosen.has(s.Origin) {
						p.Remove(s)
					}
				}
				p.Rewired = true
				return true
			},
		})
	}
	return proposals
}

func asksToWait(r *replay.Run, call int) bool {
	c := &r.Log.Calls[call]
	first, end := r.Ops(call)
	return c.Kind.Syncs() || c.Kind == record.Issue && c.Blocks && first+1 == end
}

// insteadOfWaiting says what the waits were good for, and how to keep that.
func insteadOfWaiting(r *replay.Run, waits *blamedLine) string {
	l, flow := r.Log, r.Flow()
	if slices.ContainsFunc(awaited(r, waits.members), func(op int) bool { return l.Ops[op].Kind == record.Download && flow.Read[op] }) {
		return " Results that are downloaded only to be uploaded again can stay on the device."
	}
	for op := range l.Ops {
		if old := flow.Reuses[op]; old != record.None && l.Ops[old].Stream != l.Ops[op].Stream {
			return " The streams share a buffer, so give each its own."
		}
	}
	for op, producers := range flow.Producers {
		if slices.ContainsFunc(producers, func(p int) bool { return l.Ops[p].Stream != l.Ops[op].Stream }) {
			return " Where one stream needs another's result, use b.Wait(a.Record())."
		}
	}
	if slices.ContainsFunc(awaited(r, waits.members), func(op int) bool { return l.Ops[op].Transfer() }) {
		return " If the host must read or refill a slice in between, alternate two slices and wait only for the older one's event."
	}
	return ""
}
