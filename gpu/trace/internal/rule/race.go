package rule

import (
	"cmp"
	"fmt"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/memory"
	"github.com/gpunb/gpunb/gpu/trace/internal/order"
	"github.com/gpunb/gpunb/gpu/trace/internal/race"
)

const raceRule = "race"

// mostRaces is how many pairs of lines are reported.
const mostRaces = 10

// races reports each pair of lines that used the same memory in no fixed order.
func races(g *order.Graph) []Finding {
	var found []Finding
	index := map[[2]record.Place]int{}
	for _, r := range race.Find(g) {
		here, other := raceSites(g.Log, r)
		n, ok := index[[2]record.Place{here, other}]
		if !ok {
			if len(found) == mostRaces {
				continue
			}
			n = len(found)
			index[[2]record.Place{here, other}], index[[2]record.Place{other, here}] = n, n
			why, fix := explainRace(g.Log, r)
			found = append(found, Finding{Rule: raceRule, Site: here, Other: other, Cause: why, Fix: fix})
		}
		f := &found[n]
		if f.Count, f.Ops = f.Count+1, append(f.Ops, r.First.Op); r.Op != record.None {
			f.Ops = append(f.Ops, r.Op)
		}
	}
	return found
}

// raceSites returns the line that needs a wait before it, or the copy that needs one after, and the other line.
func raceSites(l *record.Log, r race.Race) (here, other record.Place) {
	switch {
	case r.Op != record.None:
		return l.Place(r.Op), l.Place(r.First.Op)
	case r.Call != record.None:
		return l.Place(r.First.Op), l.Calls[r.Call].Place()
	}
	return l.Place(r.First.Op), record.Place{}
}

func explainRace(l *record.Log, r race.Race) (why, fix string) {
	first := &l.Ops[r.First.Op]
	if r.Op == record.None {
		who := "The host changed"
		if r.Call != record.None {
			c := &l.Calls[r.Call]
			who = cmp.Or(c.Name, "Host work") + at(c.Place()) + map[bool]string{true: " changed", false: " read"}[r.Access.Write]
		}
		return fmt.Sprintf("%s the %s of this %s before anything had waited for the %[3]s to end, so the result depends on timing.", who, hostArray.in(l), first.Label()),
			fmt.Sprintf("Call %s after %s, before touching %s. To keep the overlap, give each turn a %s of its own instead.",
				syncStream.in(l, quoted(l, r.First.Op).Stream), theOp(l, r.First.Op), theSlice(l, r.First.Op), hostArray.in(l))
	}

	second := &l.Ops[r.Op]
	why = fmt.Sprintf("This %s on %s %s memory that the %s%s on %s %s, and nothing orders the two, so the result depends on timing.",
		subject(second), streamName(second.Stream), verb(l, r.Op, r.Access),
		subject(first), at(l.Place(r.First.Op)), streamName(first.Stream), verb(l, r.First.Op, r.First.Access))
	earlier, later := quoted(l, r.First.Op).Stream, quoted(l, r.Op).Stream
	if earlier == later { // a variable that named two streams
		earlier, later = "a", "b"
	}
	fix = fmt.Sprintf("Put both on one stream, or keep the order with an event: %s after %s, and %s before this %s.",
		recordEvent.in(l, "done", earlier), theOp(l, r.First.Op), waitEvent.in(l, "done", later), second.Kind)
	if l.Language == record.Go && (guessed(first, r.First.Access) || guessed(second, r.Access)) {
		fix += " " + narrowing.in(l)
	}
	return why, fix
}

// guessed reports whether an access is only what a kernel may have done.
func guessed(o *record.Op, a *record.Access) bool {
	return o.Kind == record.Kernel && (o.Touched == nil || a.Rough)
}

func verb(l *record.Log, op int, a *record.Access) string {
	switch o := &l.Ops[op]; {
	case memory.Unsure(l, op):
		return "uses"
	case !a.Write:
		return "reads"
	case guessed(o, a):
		return "may write"
	case a.Atomic:
		return "atomically updates"
	}
	return "writes"
}
