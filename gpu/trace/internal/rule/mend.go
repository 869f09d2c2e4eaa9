package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/memory"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

// tell words the mends that a change needs to keep the run's results.
func tell(l *record.Log, mends []replay.Mend) string {
	var told, buffers, results []string
	cautious := false
	mends = slices.SortedStableFunc(slices.Values(mends), func(a, b replay.Mend) int { return cmp.Compare(a.Remedy, b.Remedy) })
	for i, m := range mends {
		n := m.Need
		last := i+1 == len(mends) || mends[i+1].Remedy != m.Remedy
		switch m.Remedy {
		case replay.Event, replay.Events:
			told, cautious = append(told, tellEvent(l, m)), cautious || overcautious(l, n)
		case replay.StreamBuffers, replay.TurnBuffers:
			if buffers = append(buffers, theBuffer(l, n)); last {
				told, buffers = append(told, tellBuffers(l, m, buffers)), nil
			}
		case replay.Overwrite:
			told = append(told, fmt.Sprintf("This holds only if %s overwrites its output, and doesn't add to it.", theOp(l, n.Later)))
		case replay.TurnSlices:
			why, how := tellSlices(l, m)
			if previous := mends[max(i-1, 0)]; i > 0 && previous.Remedy == m.Remedy && previous.Pageable == m.Pageable {
				how = "do the same for it"
			}
			if !slices.ContainsFunc(told, func(s string) bool { return strings.HasPrefix(s, why) }) {
				told = append(told, why+": "+how+".")
			}
		case replay.ReadLater:
			switch {
			case n.Guessed && n.Later != record.None && l.Ops[n.Later].Kind != record.Download:
				told = append(told, fmt.Sprintf("This holds only if no %s uses %s between %s and %s; such data can also stay on the device.",
					hostCode.in(l), theSlice(l, n.Op), theOp(l, n.Op), theOp(l, n.Later)))
				results = append(results, hostCode.in(l)+" that reads "+theSlice(l, n.Op))
			case n.Guessed:
				results = append(results, hostCode.in(l)+" that reads "+theSlice(l, n.Op))
			default:
				results = append(results, theCall(l, &l.Calls[n.Call]))
			}
			if last {
				told = append(told, fmt.Sprintf("Results then arrive later, so %s must come after a final %s; if later GPU calls depend on it, keep a wait there.",
					list(results), syncDevice.in(l)))
			}
		case replay.Independent:
			told = append(told, independent.in(l, theOp(l, n.Op), theOp(l, n.Later)))
		}
	}
	if cautious {
		told = append(told, narrowing.in(l)+" That may spare an event.")
	}
	return sentences(told...)
}

func tellEvent(l *record.Log, m replay.Mend) string {
	name := func(op int, line replay.Line) string {
		if line.Kind == model.Replay {
			return "the replay of " + theOp(l, op)
		}
		return theOp(l, op)
	}
	from, to := name(m.Need.Op, m.From), name(m.Need.Later, m.To)
	// The event is named after its line, so that two cannot be mixed up.
	event, how := "after", events.latest
	switch {
	case m.Remedy == replay.Events:
		from, event, how = "every turn of "+from, "all", events.all
	case firstAt(l, m.Need.Later) <= firstAt(l, m.Need.Op):
		from, how = "the previous run of "+from, events.previous
	}
	event += strconv.Itoa(cmp.Or(m.From.Site.Line, m.Need.Op))
	return fmt.Sprintf("Make %s wait for %s: %swrite %s after %s and %s before %s, where s is that line's stream.",
		to, from, how[0].in(l, event), how[1].in(l, event), cmp.Or(m.From.Site.String(), "the one"), how[2].in(l, event), cmp.Or(m.To.Site.String(), "the other"))
}

// overcautious reports whether a need may come only from not knowing what a kernel touches.
func overcautious(l *record.Log, n memory.Need) bool {
	earlier, later := &l.Ops[n.Op], &l.Ops[n.Later]
	if l.Language != record.Go && (!memory.Unsure(l, n.Op) && !memory.Unsure(l, n.Later) || memory.Blind(earlier) || memory.Blind(later)) {
		return false
	}
	return later.Kind == record.Kernel && (earlier.Kind == record.Download || l.Place(n.Op) == l.Place(n.Later)) ||
		earlier.Kind == record.Kernel && later.Kind == record.Upload
}

// firstAt returns the first operation of an operation's line.
func firstAt(l *record.Log, op int) (first int) {
	for l.Place(first) != l.Place(op) {
		first++
	}
	return first
}

// theBuffer names the device memory of a need, by a copy that uses it if there is one.
func theBuffer(l *record.Log, n memory.Need) string {
	for op := range l.Ops {
		o := &l.Ops[op]
		if o.Transfer() && o.Call != record.None && slices.ContainsFunc(o.Memory, func(a record.Access) bool { return a.Buffer == n.Buffer }) {
			if name := quoted(l, op).Device; name != "" {
				return code("%s", name)
			}
			return "the buffer of " + theOp(l, op)
		}
	}
	return "the buffer that " + theOp(l, n.Later) + " writes"
}

func tellBuffers(l *record.Log, m replay.Mend, buffers []string) string {
	owner := "stream"
	if m.Remedy == replay.TurnBuffers {
		owner = "turn"
	}
	return fmt.Sprintf("The turns then overlap, so they cannot share %s: allocate one for each %s, %s.", list(buffers), owner, beforehand.in(l))
}

func tellSlices(l *record.Log, m replay.Mend) (why, how string) {
	n := m.Need
	why = "Each turn overwrites " + theSlice(l, n.Op)
	switch {
	case n.Why == memory.Refill && n.Guessed:
		why = "If " + hostCode.in(l) + " refills " + theSlice(l, n.Op) + ", it would do so too soon"
	case n.Why == memory.Refill:
		why = "Then " + theCall(l, &l.Calls[n.Call]) + " would overwrite " + theSlice(l, n.Op) + " too soon"
	}
	length := "n"
	if name := quoted(l, n.Op).Host; name != "" {
		length = "len(" + name + ")"
	}
	kind := pinnedArray
	if m.Pageable {
		kind = pageableArray
	}
	return why, arrayForEachTurn.in(l, beforehand.in(l), array(l, n.Op, kind, length, "parts[i]"))
}
