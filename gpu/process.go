package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/gpu/internal/cuda"
	"github.com/gpunb/gpunb/gpu/internal/inject"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/sim/cudart"
	"github.com/gpunb/gpunb/gpu/trace"
)

// watchProcess is for a CUDA program that gpunb has built for a card. It has the program recorded into
// the trace or the count that is running, if one is, and warns of the errors that it never reads. Call it before
// cmd.Start, with cmd.Env as it is to be, and call done once the command has ended and is still on disk.
func (d *Device) watchProcess(cmd *exec.Cmd) (done func()) {
	// A kernel that is loaded at its first launch holds the other streams up, and would be blamed for it. A setting of the user's comes later, and wins.
	if d.recorder.Load() != nil {
		cmd.Env = append([]string{"CUDA_MODULE_LOADING=EAGER"}, cmd.Environ()...)
	}
	return d.watchCommand(cmd, true)
}

func (internals) WatchProcess(cmd *exec.Cmd) (done func()) {
	if d := Opened(); d != nil {
		return d.watchCommand(cmd, false)
	}
	return func() {}
}

func (d *Device) watchCommand(cmd *exec.Cmd, errorsToo bool) (done func()) {
	rec, n := d.recorder.Load(), d.count.Load()
	unseen := func(why any) {
		if rec != nil || n != nil {
			notice.Printf("The command's GPU work is not measured: %v.", why)
		}
	}
	card, isCard := d.drv.(cuda.ProcessCounter)
	switch {
	case !isCard:
		unseen("another process can be measured only on a card, and this is the simulator. Here, put a CUDA program's source in a %%cuda cell")
		return func() {}
	case rec == nil && n == nil && !errorsToo:
		return func() {}
	}
	options := inject.Options{Trace: rec != nil, Errors: errorsToo}
	var w *inject.Watch
	var err error
	if n != nil {
		options.Plan, err = n.plan(card)
	}
	if err == nil {
		w, err = startWatch(cmd, options)
	}
	if err != nil {
		unseen(err)
		return func() {}
	}
	return func() {
		seen := w.End()
		for _, u := range seen.Unread {
			notice.Printf("%v: warning: %s failed with %v, and the program never read that error. Check what each call returns, and call cudaGetLastError() after each launch.",
				u.Site, u.Call, cudart.ErrorName(u.Code))
		}
		for _, problem := range seen.Problems {
			unseen(problem)
		}
		if n != nil {
			if err := n.addProcesses(d, card, seen.Counts); err != nil {
				notice.Printf("Not all of the command's kernels were counted: %v", err)
			}
		}
		if rec != nil {
			rec.addProcesses(seen.Runs...)
		}
	}
}

func startWatch(cmd *exec.Cmd, o inject.Options) (_ *inject.Watch, err error) {
	if o.CUPTI, err = cuda.CUPTI(); err != nil {
		return nil, err
	}
	return inject.Start(cmd, o)
}

// withProcesses returns the log to show: that of the busiest process that has ended since a mark, or else our own.
func (d *Device) withProcesses(own *record.Log, rec *recorder, from mark) *record.Log {
	rec.mu.Lock()
	runs := rec.processes[from.processes:]
	rec.mu.Unlock()
	if len(runs) == 0 {
		return own
	}
	if len(own.Ops) > 0 {
		notice.Printf("A trace shows one process. This one shows the command's GPU work, and not the cell's own; trace that in another cell.")
	}
	run := inject.Busiest(runs)
	if run.BusID == d.props.PCIBusID {
		run.Log.Device.LinkRate, run.Log.Device.Link = own.Device.LinkRate, d.measuredLink(run.Log)
	}
	return run.Log
}

// TraceProcess takes no context on a card until the command has ended, so that it has all the memory.
func (internals) TraceProcess(cmd *exec.Cmd) (done func() (*trace.Trace, error), err error) {
	w, err := startWatch(cmd, inject.Options{Trace: true})
	if errors.Is(err, cuda.ErrAbsent) {
		err = errors.New("that needs an NVIDIA card, and there is none. `gpunb run FILE.cu --trace OUT` traces a CUDA program on the simulator, and `gpunb explain` reads a file from PyTorch's profiler")
	}
	if err != nil {
		return nil, fmt.Errorf("the command cannot be traced: %w", err)
	}
	return func() (*trace.Trace, error) {
		seen := w.End()
		if len(seen.Runs) == 0 {
			return nil, errors.New("the command was not traced: " + cmp.Or(strings.Join(seen.Problems, "; "), "it gave no card any work"))
		}
		for _, problem := range seen.Problems {
			notice.Printf("A process is not in the trace: %s.", problem)
		}
		run := inject.Busiest(seen.Runs)
		if d, err := Open("cuda:" + strconv.Itoa(run.Ordinal)); err == nil && d.props.PCIBusID == run.BusID {
			run.Log.Device.Link = d.measuredLink(run.Log)
		}
		run.Log.Quote()
		return trace.New(run.Log), nil
	}, nil
}
