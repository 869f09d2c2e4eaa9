package kernel

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gpunb/gpunb/kernel/internal/wire"
)

const (
	// restoreAttempts is how many workers may die of a restore before one starts empty.
	restoreAttempts = 3
	// restoreUndisturbed keeps a user who is still pressing interrupt from cancelling the restore.
	restoreUndisturbed = 5 * time.Second
)

// do runs a job. If that is the end of the worker, it replaces the worker and
// returns an error that says what happened, what was kept and what was lost.
func (s *Supervisor) do(c wire.Command, input func(<-chan struct{}) (string, bool)) (wire.Outcome, *Error) {
	outcome, err := (&job{Supervisor: s, input: input}).run(c)
	if err == nil && !outcome.Retired {
		return outcome, nil
	}
	return wire.Outcome{}, s.replace(c.Cell, outcome.Failure, err)
}

// ensureWorker replaces a worker that has died between jobs.
func (s *Supervisor) ensureWorker() *Error {
	switch {
	case isClosed(s.closed):
		return newError(wire.WorkerDied, errClosed.Error())
	case s.worker == nil:
		if _, err := s.restore(nil, wire.Cell{}); err != nil {
			return newError(wire.WorkerDied, err.Error())
		}
	case s.worker.dead():
		s.unreported = s.replace(wire.Cell{}, nil, errWorkerGone)
		if s.worker == nil {
			return s.unreported
		}
	}
	return nil
}

// replace ends the worker, which either retired with a failure or was lost to err.
func (s *Supervisor) replace(cell wire.Cell, failure *wire.Failure, err error) *Error {
	old := s.worker
	s.worker = nil
	defer closeAll(old.snapshot)
	lastWords := old.stop()
	kept := old.snapshot
	s.board.stop("when the worker process was replaced")
	switch {
	case errors.Is(err, errClosed):
		return newError(wire.WorkerDied, err.Error())
	case errors.Is(err, errIgnored):
		kept, failure = nil, &wire.Failure{Name: wire.Interrupted, Message: "the worker process ignored the interrupt, and was killed"}
	case err != nil || failure == nil:
		kept, failure = nil, &wire.Failure{Name: wire.WorkerDied, Message: describeCrash(old.ending(), lastWords)}
	}
	report, err := s.restore(kept, cell)
	if err != nil {
		report = fmt.Sprintf("No new worker could be started (%v). The next cell will try again.", err)
	}
	e := s.explain(failure, cell)
	e.Value += "\n" + report
	e.Traceback = append(append(e.Traceback, ""), strings.Split(report, "\n")...)
	return e
}

// restore starts a worker and gives it the journal, the text of its cells and the kept values.
func (s *Supervisor) restore(kept *os.File, current wire.Cell) (report string, err error) {
	defer s.out.redirect(s.out.redirect(destination{}))
	before := s.journal
	entries := slices.Clone(before.entries)
	texts := map[int]string{}
	for _, e := range entries {
		texts[e.Count] = s.history.source(e.Count, current)
	}
	var skipped []string
	for attempt := 1; ; attempt++ {
		if _, err := os.Stat(s.dir); err != nil {
			skipped = append(skipped, "the directory "+s.dir+", which is gone")
			s.dir = os.TempDir()
		}
		if s.worker, err = startProcess(s.dir, s.env, kept, &s.out, &s.board); err != nil {
			s.journal = before
			return "", err
		}
		s.journal = journal{} // the new worker reports what it declares
		j := &job{Supervisor: s, restoring: -1, ignoreUntil: time.Now().Add(restoreUndisturbed)}
		outcome, err := j.run(wire.Command{Verb: wire.Restore, Journal: entries, Texts: texts})
		if err == nil && !outcome.Retired {
			return describeRestore(before.variables, outcome.Restored, outcome.Kept, append(skipped, outcome.Unrestored...)), nil
		}
		failed := s.worker
		s.worker = nil
		cause := failed.stop()
		closeAll(failed.snapshot)
		switch {
		case errors.Is(err, errClosed):
			return "", err
		case j.restoring < 0 && !slices.Equal(s.env, s.firstEnv):
			s.env = s.firstEnv
			skipped = append(skipped, "the environment: no worker starts with it")
		case len(entries) == 0 && kept == nil:
			s.journal = before
			return "", errors.New(describeCrash(failed.ending(), cause))
		case attempt >= restoreAttempts || j.stage > running && j.stage != retiring:
			entries, kept = nil, nil
			skipped = append(skipped, "all declarations: restoring them did not finish")
		case j.restoring >= 0 && j.restoring < len(entries):
			e := entries[j.restoring]
			entries = slices.Delete(entries, j.restoring, j.restoring+1)
			skipped = append(skipped, fmt.Sprintf("In[%d]:%d: it crashed the new worker", e.Count, e.Line))
		default:
			kept = nil
		}
	}
}

func describeRestore(variables map[string]bool, restored, kept, unrestored []string) string {
	lost := slices.DeleteFunc(slices.Collect(maps.Keys(variables)), func(name string) bool {
		return slices.Contains(restored, name) || slices.Contains(kept, name)
	})
	lines := []string{"A new worker process has taken over."}
	for _, part := range []struct {
		label string
		names []string
	}{{"Restored", restored}, {"Values kept", kept}, {"Variables lost", lost}} {
		if len(part.names) > 0 {
			lines = append(lines, part.label+": "+listNames(part.names))
		}
	}
	for _, line := range unrestored[:min(len(unrestored), maxListed)] {
		lines = append(lines, "Not restored: "+line)
	}
	if len(lost)+len(unrestored) == 0 {
		return strings.Join(append(lines, "No variables were lost."), "\n")
	}
	return strings.Join(append(lines, "Run %replay to execute again the cells that had succeeded."), "\n")
}

const maxListed = 200

func listNames(names []string) string {
	slices.Sort(names)
	if more := len(names) - maxListed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxListed], ", "), more)
	}
	return strings.Join(names, ", ")
}

// describeCrash keeps the head of Go's crash report, and the frames that are in
// cells. The interpreter's own frames would tell the user nothing.
func describeCrash(ending, report string) string {
	const most = 6
	var head, frames []string
	inHead := true
	for line := range strings.Lines(report) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "goroutine ") || strings.HasPrefix(line, "runtime stack:"):
			inHead = false
		case inHead && line != "" && len(head) < most && !strings.HasPrefix(line, "PC=") && !strings.HasPrefix(line, "runtime: sp="):
			head = append(head, shorten(line))
		case !inHead && len(frames) < most:
			if at := strings.Index(line, "In["); at >= 0 {
				site, _, _ := strings.Cut(line[at:], " ")
				frames = append(frames, "  at "+site)
			}
		}
	}
	if len(head) == 0 {
		return ending
	}
	return "the worker process crashed: " + strings.Join(append(head, frames...), "\n")
}
