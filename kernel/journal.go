package kernel

import (
	"slices"

	"github.com/gpunb/gpunb/kernel/internal/wire"
)

// longestRepeat is the longest run of entries that is looked for twice in a row.
const longestRepeat = 256

// journal is what a new worker needs to be told: the declarations so far, in order.
type journal struct {
	entries   []wire.Entry
	variables map[string]bool // those that have values now, which the entries don't bring back
}

// add records an entry, which may be nil, and the variables declared with it.
func (j *journal) add(e *wire.Entry, variables []string) {
	if j.variables == nil {
		j.variables = map[string]bool{}
	}
	for _, name := range variables {
		j.variables[name] = true
	}
	switch {
	case e == nil:
	case e.Setting:
		j.entries = slices.DeleteFunc(j.entries, func(old wire.Entry) bool { return old.Setting && old.Magic == e.Magic })
		j.entries = slices.Insert(j.entries, 0, *e)
	default:
		j.supersede(e)
		j.entries = append(j.entries, *e)
		j.dropRepeat()
	}
}

// supersede keeps a kernel that was edited fifty times from being compiled fifty
// times in a restore. Its earlier versions can't just go, since the cells between
// them use the name; they become copies of the last, which a worker runs once.
func (j *journal) supersede(e *wire.Entry) {
	if len(e.Names) == 0 || e.InGo() {
		return
	}
	for i, old := range j.entries {
		if old.Magic == e.Magic && slices.Equal(old.Names, e.Names) {
			j.entries[i] = *e
		}
	}
}

// dropRepeat forgets the first of two equal runs of entries, as running a cell
// or a whole notebook again leaves.
func (j *journal) dropRepeat() {
	same := func(a, b wire.Entry) bool {
		return a.Code == b.Code && a.Magic == b.Magic && a.Args == b.Args && a.ID == b.ID && a.Recompiled == b.Recompiled && slices.Equal(a.Withdrawn, b.Withdrawn) &&
			(a.Lent == nil) == (b.Lent == nil)
	}
	end := len(j.entries)
	for n := 1; n <= min(end/2, longestRepeat); n++ {
		if slices.EqualFunc(j.entries[end-2*n:end-n], j.entries[end-n:], same) {
			j.entries = slices.Delete(j.entries, end-2*n, end-n)
			return
		}
	}
}

func (j *journal) reset() {
	*j = journal{entries: slices.DeleteFunc(j.entries, func(e wire.Entry) bool { return !e.Setting })}
}
