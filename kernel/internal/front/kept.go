package front

import (
	"fmt"
	"slices"
)

// Kept is what a cell's statements have used, for a function of theirs that is called after the cell has ended.
type Kept struct {
	scope  *Scope
	cell   *notebookCell
	number int
	uses   []use
}

// Keep returns the run's uses so far. The caller itself follows the later versions of the function
// that is named, if any.
func (r *Run) Keep(followed string) *Kept {
	k := &Kept{r.scope, r.cell, r.cell.number, slices.Clone(r.uses)}
	for i, u := range k.uses {
		k.uses[i].held = u.held && u.name != followed
	}
	return k
}

// Stale is [Run.Used] for a call between cells. The caller may know of names that are stale too.
func (k *Kept) Stale(names []string) (lines []string) {
	s := k.scope
	r := &Run{scope: s, outer: s.run, cell: k.cell, serial: s.next()}
	r.clear()
	s.run = r
	defer r.End()
	for _, u := range k.uses {
		if !s.stale(u) {
			r.uses = append(r.uses, u)
		} else if !slices.Contains(names, u.name) {
			names = append(names, u.name)
		}
	}
	if len(names) > 0 {
		lines = append(lines, fmt.Sprintf("In[%d] still has the old %s. Run In[%[1]d] again.", k.number, List(names)))
	}
	return append(lines, r.Used()...)
}
