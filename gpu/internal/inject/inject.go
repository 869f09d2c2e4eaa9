// Package inject records what another process does on a card.
//
// The driver loads the library that CUDA_INJECTION64_PATH names into each process that uses it. Ours, in
// library/, has CUPTI tell it of the calls and of the device's work, and writes them to a file as they
// are. All judgement is here. For
//
//	cudaMemcpyAsync(dev + n, host, bytes, cudaMemcpyHostToDevice, s);
//
// the file has a call with that name, its times and its stack. The call has a step, the driver's
// cuMemcpyHtoDAsync, with the addresses and the stream's handle. Later comes the work, with the device's
// times and the step's correlation number. records.go reads these. log.go plays the steps in order,
// so that handles become streams and events, and addresses places in allocations (memory.go); and site.go
// finds the stack's first line of the user's own.
package inject

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
)

// Options says what a Watch is for.
type Options struct {
	CUPTI  string // the library for a process that has none of its own
	Trace  bool
	Plan   []byte // from a cuda.ProcessCounter, to count kernels
	Errors bool   // find those that the program never read
}

const planFile = "plan"

// A Watch follows a command and what it starts.
type Watch struct{ folder string }

// Start prepares a command that has not yet started. End must follow, once it has ended.
func Start(cmd *exec.Cmd, o Options) (*Watch, error) {
	env := cmd.Environ()
	const hook = "CUDA_INJECTION64_PATH="
	if slices.ContainsFunc(env, func(v string) bool { return strings.HasPrefix(v, hook) && v != hook }) {
		return nil, errors.New("another tool has set CUDA_INJECTION64_PATH, and a process takes only one; start gpunb outside Nsight and other profilers")
	}
	library, err := build()
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "gpunb-watch")
	if err == nil {
		folder, err = filepath.Abs(folder)
	}
	if err != nil {
		return nil, fmt.Errorf("making a folder for its records: %w", err)
	}
	wanted := ""
	if o.Errors {
		wanted = "errors"
	}
	if o.Plan != nil {
		path := filepath.Join(folder, planFile)
		if err := os.WriteFile(path, o.Plan, 0o600); err != nil {
			return nil, errors.Join(err, os.RemoveAll(folder))
		}
		wanted, env = "count "+wanted, append(env, "GPUNB_WATCH_PLAN="+path)
	}
	if o.Trace {
		wanted, env = "trace "+wanted, append(env, "NVTX_INJECTION64_PATH="+library)
	}
	cmd.Env = append(env, hook+library, "GPUNB_WATCH="+wanted, "GPUNB_WATCH_FOLDER="+folder, "GPUNB_WATCH_CUPTI="+o.CUPTI)
	return &Watch{folder}, nil
}

// A Run is one process's use of one card.
type Run struct {
	Log     *record.Log
	Process int
	Ordinal int    // the card's number in that process
	BusID   string // its place in the machine
}

// Result is what a Watch saw.
type Result struct {
	Runs     []Run // those that gave the card work
	Unread   []Unread
	Problems []string // why processes were not recorded
	Counts
}

// End reads and removes the records. The programs must still be on disk, for their lines.
func (w *Watch) End() Result {
	defer os.RemoveAll(w.folder) //nolint:errcheck // it is only temporary files
	var r Result
	files, err := os.ReadDir(w.folder)
	if err != nil {
		r.Problems = []string{"its records are gone: " + err.Error()}
	}
	lines := fromDisk()
	for _, f := range slices.DeleteFunc(files, func(f os.DirEntry) bool { return f.Name() == planFile }) {
		data, err := os.ReadFile(filepath.Join(w.folder, f.Name()))
		if err == nil {
			err = r.add(data, lines)
		}
		if err != nil && !slices.Contains(r.Problems, err.Error()) {
			r.Problems = append(r.Problems, err.Error())
		}
	}
	return r
}

func (r *Result) add(data []byte, lines lineFinder) error {
	p, err := read(data)
	if err != nil {
		return err
	}
	p.addCounts(&r.Counts)
	s := newSites(p, lines)
	r.Runs, r.Unread = append(r.Runs, p.runs(s)...), append(r.Unread, p.unread(s)...)
	return nil
}

// Busiest returns the run whose card worked longest, with a note in its log of any others.
func Busiest(runs []Run) Run {
	busy := func(r Run) (total time.Duration) {
		for i := range r.Log.Ops {
			total += r.Log.Ops[i].Duration() + 1 // an operation without times counts too
		}
		return total
	}
	chosen := slices.MaxFunc(runs, func(a, b Run) int { return cmp.Compare(busy(a), busy(b)) })
	own := *chosen.Log // traces that overlap may each be given it
	own.Calls, own.Ops, own.Ranges, chosen.Log = slices.Clone(own.Calls), slices.Clone(own.Ops), slices.Clone(own.Ranges), &own
	if len(runs) > 1 {
		addNote(chosen.Log, "Processes and cards make %d pairs that did GPU work. This is the busiest: process %d on the card at %s. "+
			"To see another, trace it alone, or choose its card with CUDA_VISIBLE_DEVICES.", len(runs), chosen.Process, chosen.BusID)
	}
	return chosen
}

func addNote(l *record.Log, format string, args ...any) {
	l.Note = strings.TrimSpace(l.Note + " " + fmt.Sprintf(format, args...))
}
