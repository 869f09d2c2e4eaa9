package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/text/units"
	"github.com/gpunb/gpunb/gpu/trace/internal/quote"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

// code marks code within a Fix.
func code(format string, args ...any) string { return "`" + fmt.Sprintf(format, args...) + "`" }

// quoted returns the call that issued an operation.
func quoted(l *record.Log, op int) quote.Call {
	if o := &l.Ops[op]; o.Call != record.None {
		return quote.Of(l, o.Call, o.Kind)
	}
	return quote.Unknown
}

// quotedCall returns a call, whether or not it issued an operation.
func quotedCall(r *replay.Run, call int) quote.Call {
	if op, end := r.Ops(call); op < end {
		return quoted(r.Log, op)
	}
	return quote.Of(r.Log, call, record.Kernel)
}

// rewritten returns a call as it would be on another stream, or on its own if that is "", without blocking.
func rewritten(q quote.Call, stream string) string {
	if q.Makes != "" {
		return code("%s", q.On(stream)) + " (with " + code("%s", q.Makes) + " made first)"
	}
	return code("%s", q.On(stream))
}

// theOp returns such as "the upload at In[3]:7".
func theOp(l *record.Log, op int) string {
	place := l.Place(op)
	if place.Operator != "" && !l.Ops[op].Transfer() { // whose kernels mean little to a user
		return place.Operator + at(record.Place{Site: place.Site})
	}
	return "the " + subject(&l.Ops[op]) + at(place)
}

// theCall returns such as "the Sync at In[3]:7".
func theCall(l *record.Log, c *record.Call) string {
	switch {
	case c.Name == "Work": // or a Sleep, which the simulator counts as one
		return "the host's work" + at(c.Place())
	case l.Language == record.PyTorch && c.Kind == record.SyncDevice:
		return "the " + syncDevice.in(l) + at(c.Place())
	case l.Language == record.PyTorch && c.Kind.Syncs():
		return "the " + syncStream.in(l, "") + at(c.Place())
	case c.Operator != "":
		return c.Operator + at(record.Place{Site: c.Site})
	}
	return "the " + cmp.Or(c.Name, "call") + at(c.Place())
}

// theCalls names some lines, whose members are calls.
func theCalls(l *record.Log, lines []*blamedLine) string {
	var names []string
	for _, line := range lines {
		names = append(names, theCall(l, &l.Calls[line.members[0]]))
	}
	return list(names)
}

// theOps names the lines of some operations, in the order of their first use.
func theOps(l *record.Log, ops []int) string {
	type line struct {
		site  record.Place
		label string
	}
	var names []string
	seen := map[line]bool{}
	for _, op := range ops {
		if at := (line{l.Place(op), l.Ops[op].Label()}); !seen[at] {
			seen[at], names = true, append(names, theOp(l, op))
		}
	}
	return list(names)
}

// theSlice names the host memory of an operation.
func theSlice(l *record.Log, op int) string {
	if name := quoted(l, op).Host; name != "" {
		return code("%s", name)
	}
	return "the " + hostArray.in(l) + " of " + theOp(l, op)
}

// array returns code that makes host memory for a copy, and calls it name where the language needs one.
func array(l *record.Log, op int, kind phrase, length, name string) string {
	return kind.in(l, cmp.Or(l.Ops[op].Element, "T"), length, name)
}

func subject(o *record.Op) string {
	if o.Kind == record.Kernel && o.Name != "" {
		return "launch of " + shortName(o.Name)
	}
	return o.Kind.String()
}

// shortName leaves out the parameters of a C++ kernel's name, and long template arguments.
func shortName(name string) string {
	const longest = 40
	name, _, _ = strings.Cut(strings.ReplaceAll(strings.TrimPrefix(name, "void "), "(anonymous namespace)::", ""), "(")
	if len(name) > longest {
		name, _, _ = strings.Cut(name, "<")
	}
	return name
}

// at returns " at In[3]:7" or " in aten::mm", or nothing for an unknown place.
func at(place record.Place) string {
	switch {
	case place.Line != 0:
		return " at " + place.String()
	case place.Operator != "":
		return " in " + place.Operator
	}
	return ""
}

// mostListed is how many things a sentence names.
const mostListed = 6

// list spells "a, b and c", and names each thing once.
func list(things []string) string {
	var once []string
	seen := map[string]bool{}
	for _, t := range things {
		if !seen[t] {
			seen[t], once = true, append(once, t)
		}
	}
	if len(once) > mostListed {
		once = append(once[:mostListed-1], strconv.Itoa(len(once)-mostListed+1)+" more like them")
	}
	if last := len(once) - 1; last > 0 {
		return strings.Join(once[:last], ", ") + " and " + once[last]
	}
	return strings.Join(once, "")
}

// sentences joins those that aren't empty.
func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " ")
}

// count spells "1 copy" or "8 copies".
func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return units.Count(n) + " " + many
}

// times spells "once" or "8 times".
func times(n int) string {
	if n == 1 {
		return "once"
	}
	return units.Count(n) + " times"
}

func speed(bytes float64, d time.Duration) string { return units.Rate(bytes / max(d, 1).Seconds()) }

func percent(part, whole time.Duration) string {
	return strconv.FormatFloat(100*float64(part)/float64(max(whole, 1)), 'f', 0, 64) + "%"
}

func streamName(id int) string {
	if id == 0 {
		return "the default stream"
	}
	return "stream " + strconv.Itoa(id)
}
