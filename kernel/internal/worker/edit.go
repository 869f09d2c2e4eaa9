package worker

import (
	"slices"
	"strings"
	"sync"

	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/native"
	"github.com/gpunb/gpunb/kernel/internal/wire"
)

// renew declares again the dependents of what a run has changed.
func (w *worker) renew(run *front.Run) {
	run.Renew(func(a *front.Again) error {
		if a.Compiled {
			return native.Restore(w.session, a.Code, a.Number, a.Line)
		}
		return w.session.Restore(a.Code, a.Number, a.Line)
	})
}

// review comes before a cell's statements run, and again when they have given a variable another
// type. What they use is brought up to date where it may be, and otherwise the user hears of it.
func (nb *notebook) review() {
	if nb.run == nil {
		return
	}
	if nb.run.UsesStale() {
		nb.renew(nb.run)
	}
	tell(append(nb.editedPackages(), nb.run.Used()...))
	nb.kernels.watch(nb.session, nb.run)
}

// settle comes after a cell. If all of it was compiled, what it has not declared this time is withdrawn.
func (nb *notebook) settle(compiled bool) {
	run := nb.run
	run.Stop()
	var missing []string
	if compiled {
		missing = run.Missing()
	}
	if len(missing) > 0 {
		run.Withdraw(missing)
		nb.link.send(wire.Event{Kind: wire.Declared, Entry: &wire.Entry{ID: nb.id, Count: nb.count, Withdrawn: missing}})
	}
	nb.renew(run)
	lines := slices.Concat([]string{run.Renewed()}, nb.recompile(), run.Used(), run.LeftBehind(), nb.kernels.leftBehind(nb.session, run, missing), nb.leftGraphs(), nb.editedPackages())
	if !nb.replaying { // which only repeats what has been said
		tell(lines)
	}
}

// tell gives one notice of the lines that are not empty.
func tell(lines []string) {
	if lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" }); len(lines) > 0 {
		notice.Printf("%s", strings.Join(lines, "\n"))
	}
}

// tellOnce gives a notice unless it is empty, or among those told.
func tellOnce(told *sync.Map, text string) {
	if _, seen := told.LoadOrStore(text, true); !seen {
		tell([]string{text})
	}
}
