package rule

import (
	"fmt"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/quote"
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
		if asksToWait(r, i) && !quote.NeedsResult(c.Operator) && (i < lastIssue[c.Goroutine] || c.Kind == record.SyncDevice && i < l.Ops[len(l.Ops)-1].Call) {
			waits.add(c.Place(), i, r.Waited(i))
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
		what := "waited for the device"
		if first.Kind == record.Issue || first.Operator != "" {
			what = "waited for a blocking copy"
		}
		proposals = append(proposals, proposal{
			Finding: Finding{
				Site: chosen.site, Ops: awaited(r, chosen.members), Count: len(chosen.members),
				Cause: fmt.Sprintf("The host %s %s%s with more work still to issue, so that work could not start until the earlier had ended.",
					what, times(len(chosen.members)), waits.elsewhere(chosen)),
				Fix: unwaitingFix(r, waits.within(chosen)),
			},
			// Gathering small copies does away with their waits too.
			lastResort: first.Kind == record.Issue && mostlyOverhead(r.Card, l.Ops[op].Bytes),
			apply: func(p *replay.Program) bool {
				for i := range p.Steps {
					if s := &p.Steps[i]; chosen.has(s.Origin) && s.Op != record.None {
						s.Unblock()
					} else if chosen.has(s.Origin) {
						p.Remove(s)
						// A download that PyTorch doesn't wait for goes to pinned memory, or stays on the device.
						if before := &p.Steps[max(i-1, 0)]; l.Calls[s.Origin].Operator != "" && before.Kind == model.Download {
							p.PinStep(before)
						}
					}
				}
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

// scalar is the most bytes of a download that is likely to be a number for the host to look at.
const scalar = 64

func unwaitingFix(r *replay.Run, lines []*blamedLine) string {
	l := r.Log
	var syncs []*blamedLine
	var edits, items, copies []string
	var condition, timing string
	for _, line := range lines {
		call := line.members[0]
		switch c := &l.Calls[call]; {
		case quote.IsItem(c.Operator):
			items = append(items, code(".item()")+at(record.Place{Site: c.Site}))
		case c.Operator != "":
			copies = append(copies, theCall(l, c))
		case c.Kind == record.Issue:
			edits = append(edits, rewritten(quotedCall(r, call), "")+at(line.site))
		case c.Name == "Time":
			timing = "gpu.Time waits before and after its function, so put it round the whole loop, and not each turn."
		default:
			syncs = append(syncs, line)
		}
		if op := r.Awaited[call]; op != record.None && l.Ops[op].Kind == record.Download && l.Ops[op].Bytes <= scalar {
			condition = "This is for a loop that only collects what " + theOp(l, op) + " fetches. One that decides by it, as a test for convergence does, must wait; " + testRarely.in(l) + "."
		}
	}
	var deletion, unblocking string
	if len(syncs) > 0 {
		deletion = "Delete " + theCalls(l, syncs) + "."
	}
	if len(edits) > 0 {
		unblocking = "Copy without blocking: write " + list(edits) + "."
	}
	if len(copies) > 0 {
		unblocking = sentences(unblocking, "Pass `non_blocking=True` to the `.to()` or `.copy_()` behind "+list(copies)+
			", and leave a pinned source unchanged until its copy has ended. In place of `.cpu()`, write `.to(\"cpu\", non_blocking=True)`.")
	}
	if len(items) > 0 {
		unblocking = sentences("Take "+list(items)+" out of the loop, with any `float(x)` or `print(x)` of a tensor: keep the value on the device, as in "+
			"`total += loss.detach()`, and call `.item()` once, after the loop.", unblocking)
	}
	end := "Wait once, at the end, with " + syncDevice.in(l)
	if hasStopwatch(l) {
		end += ", and call " + eventTimes.in(l) + " only after that"
	}
	return sentences(condition, timing, deletion, unblocking, end+".")
}

// hasStopwatch reports whether a run records an event that nothing waits for, which must then be for its time.
func hasStopwatch(l *record.Log) bool {
	unused := map[int]bool{}
	for i := range l.Calls {
		if c := &l.Calls[i]; c.Kind == record.RecordEvent {
			unused[c.Event] = true
		} else {
			delete(unused, c.Event)
		}
	}
	return len(unused) > 0
}
