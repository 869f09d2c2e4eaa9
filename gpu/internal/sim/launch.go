package sim

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/gpu/internal/counts"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu"
)

// grace is how long an interrupt lets the running kernel try to finish.
const grace = 250 * time.Millisecond

// outputLimit is how much printf output is held back until the host next waits.
const outputLimit = 1 << 20

// launches is the state of running kernels, guarded by Device.mu.
type launches struct {
	running *run
	era     int  // counts stopped kernels; those queued in an earlier era are dropped
	closed  bool // none may start
	output  []byte
	fault   error // the first that has not been reported
	queued  int   // launches that have not started
	cell    int   // counts calls of EndCell
	unheard int   // launches of this cell that may print, and have not started
}

type run struct {
	name           string
	stop, finished chan struct{}
}

// Launch queues a kernel.
func (d *Device) Launch(s driver.Stream, l *driver.Launch, tag driver.Tag) error {
	d.mu.Lock()
	f := d.functions[l.Function]
	d.mu.Unlock()
	launch := cpu.Launch{Module: f.module, Kernel: f.index, Shared: int(l.Shared), Args: bytes.Clone(l.Args)}
	grid := model.Grid{Blocks: 1, Threads: 1, Registers: f.registers, Shared: f.kernel.StaticShared + int(l.Shared)}
	for i := range 3 {
		launch.Grid[i], launch.Block[i] = int(l.Grid[i]), int(l.Block[i])
		grid.Blocks *= int64(l.Grid[i])
		grid.Threads *= int(l.Block[i])
	}
	launch.Buffers = slices.Clone(l.Buffers)
	return d.launch(s, launching{name: f.kernel.Name, launch: launch, prints: f.prints}, grid, tag)
}

// launch queues a copy of what, or one for each replay if the stream is being captured.
func (d *Device) launch(s driver.Stream, what launching, grid model.Grid, tag driver.Tag) error {
	d.mu.Lock()
	in := d.streams[s]
	captured := in.capture != nil
	d.mu.Unlock()
	what.line, what.site = d.program.Line(), callsite.Marked()
	return d.queue(in, node{
		call: model.Call{Kind: model.Launch, Grid: grid}, kind: driver.KernelActivity,
		effect: func(w work) model.Effect {
			l := new(what)
			if l.work = w; captured {
				l.replayed = d.program.Line()
			}
			d.mu.Lock()
			defer d.mu.Unlock()
			l.estimated = d.guest == nil && (d.counting || d.transcript.Load() != nil)
			if !captured && l.launch.Product == nil {
				l.counts = d.nextCounts()
			}
			d.launches.queued++
			if l.era, l.cell = d.launches.era, d.launches.cell; l.prints {
				d.launches.unheard++
			}
			return l
		},
	}, tag, nil)
}

// launching is a kernel on its way. It runs when it starts in the model, on the
// data that is there then, and what it did sets its duration.
type launching struct {
	work
	name   string
	launch cpu.Launch
	site   callsite.Site // in a cell
	prints bool
	counts *counts.Kernel // where they go, if they are wanted
	did    *cpu.Work      // once it has run

	estimated bool  // only its time or its counts are wanted
	debt      *debt // once it has become one in the ledger
	sampled   int64 // how many blocks ran for did, if not all

	era, cell      int    // of Device.launches, when it was queued
	line, replayed string // of its launch, and of its graph's replay
}

func compareLaunches(a, b model.Effect) int {
	x, xOK := a.(*launching)
	y, yOK := b.(*launching)
	if !xOK || !yOK {
		return 0
	}
	return cmp.Or(cmp.Compare(x.name, y.name), bytes.Compare(x.launch.Args, y.launch.Args))
}

func (l *launching) Start(op *model.Op) {
	d := l.d
	d.mu.Lock()
	dropped := l.era != d.launches.era || d.launches.closed
	d.launches.queued--
	if l.prints && l.cell == d.launches.cell {
		d.launches.unheard--
	}
	d.mu.Unlock()
	if dropped {
		return
	}

	d.keepStale(l.launch.Buffers)
	l.launch.StartNanos = uint64(op.Start)
	if d.guest != nil {
		l.performInProgram()
	} else {
		l.perform()
	}
	if l.did == nil {
		return
	}
	if l.activity.Tag != 0 {
		l.activity.Scatter = l.did.Scatter()
	}
	if l.counts != nil { // a card runs a counted kernel many times, so its cache is warm
		d.useCache(l.did.Footprints)
	}
	if t := l.time(op); l.counts != nil {
		d.count(l.counts, &l.launch, l.did, t, l.sampled)
	}
	if d.guest != nil {
		op.Call.Duration += d.migrate(l.did.Footprints)
	}
}

// run executes the kernel, and shows its progress if that takes long.
func (l *launching) run(sampling cpu.Sampling) (result cpu.Result, err error) {
	d, launch := l.d, l.launch
	launch.Sampling = sampling
	r := &run{l.name, make(chan struct{}), make(chan struct{})}
	d.mu.Lock()
	if d.launches.closed {
		d.mu.Unlock()
		return result, driver.ErrCancelled
	}
	d.launches.running = r
	d.mu.Unlock()

	go func() {
		defer close(r.finished)
		result, err = d.machine.Run(launch, r.stop)
	}()
	l.await(r)

	d.mu.Lock()
	d.launches.running = nil
	d.mu.Unlock()
	for _, warning := range result.Warnings {
		notice.Printf("%s", warning)
	}
	if errors.Is(err, driver.ErrCancelled) {
		d.print(result.Output)
		d.flush()
		if l.debt != nil {
			notice.Printf("Kernel %s was only sampled when it was measured, so it runs in full before anything uses its output. "+
				"To go on without that, use new buffers, or overwrite the whole of those that it can write.", l.name)
		}
	}
	return result, err
}

// finish takes the run whose writes stand.
func (l *launching) finish(result cpu.Result, err error) {
	d := l.d
	if errors.Is(err, driver.ErrCancelled) {
		return
	}
	if err == nil {
		l.follow(&result)
		err = l.checkStrangers(&result.Work)
	}
	if d.print(result.Output); err != nil {
		d.mu.Lock()
		late := l.cell != d.launches.cell
		d.mu.Unlock()
		d.fail(l.faultError(err, late))
	} else if l.debt == nil {
		l.noteTouched(&result)
		work := result.Work // a transcript keeps this, and needs none of the rest
		l.did = &work
	}
}

// time gives op the duration of what l did, which it passes through the L2 cache.
func (l *launching) time(op *model.Op) (t timing) {
	if missed := l.d.useCache(l.did.Footprints); l.launch.Product != nil {
		t = productTime(l.d.profile, l.launch.Product, missed)
	} else {
		t = kernelTime(l.d.profile, op.Call.Grid, l.did, missed)
	}
	op.Call.Duration, op.Call.Load = t.duration, t.load
	return t
}

// stopKernel ends the running kernel, unless it finishes within the given time,
// and drops the kernels queued so far, which may be just as endless.
func (d *Device) stopKernel(after time.Duration) {
	d.mu.Lock()
	r := d.launches.running
	d.mu.Unlock()
	if r == nil {
		return
	}
	select {
	case <-r.finished:
		return
	case <-time.After(after):
	}
	d.mu.Lock()
	first := !fired(r.stop)
	if first {
		close(r.stop)
		d.launches.era++
	}
	d.mu.Unlock()
	<-r.finished
	if first && after > 0 {
		notice.Printf("The simulator stopped kernel %s and dropped any queued behind it, so their results are incomplete.", r.name)
	}
}

var faultCodes = map[cpu.FaultKind]driver.Code{
	cpu.IllegalAddress: driver.IllegalAddress,
	cpu.Misaligned:     driver.MisalignedAddress,
	cpu.Assert:         driver.Assert,
	cpu.Deadlock:       driver.LaunchTimeout,
}

// faultError adds where the kernel was launched. It is late if that cell has ended.
func (l *launching) faultError(err error, late bool) error {
	var fault *cpu.Fault
	if !errors.As(err, &fault) {
		return hostError(driver.LaunchFailed, err)
	}
	message := fault.Message
	// A notebook quotes the lines of its cells by itself.
	if fault.Source != "" && !strings.HasPrefix(fault.File, "In[") {
		message += fmt.Sprintf(". Line %d is `%s`", fault.Line, fault.Source)
	}
	if l.line != "" {
		message += ". Launched at " + l.line
		if l.replayed != "" {
			message += ", in a graph replayed at " + l.replayed
		}
		if l.debt != nil {
			message += ", where it was only sampled; it has run in full now that its output is needed"
		} else if late {
			message += ", by an earlier cell, which ended before the kernel's turn came"
		}
	}
	return &driver.Error{Code: cmp.Or(faultCodes[fault.Kind], driver.LaunchFailed), Message: message, Sticky: l.d.guest != nil && fault.OnCard}
}

// EndCell prints what kernels have printed and returns a fault, as a wait does, but takes
// no modelled time. It also counts the cell's launches that may print and have yet to start.
func (d *Device) EndCell() (unheard int, fault error) {
	d.mu.Lock()
	unheard, d.launches.unheard = d.launches.unheard, 0
	d.launches.cell++
	d.mu.Unlock()
	return unheard, d.report()
}

// fail keeps err, if it is the first, for the next call that waits.
func (d *Device) fail(err error) {
	if err == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.launches.fault == nil {
		d.launches.fault = err
	}
	if d.guest != nil { // as on a card, nothing runs after a fault
		d.launches.era++
	}
}

// print holds output back until the host next waits, unless there is much.
func (d *Device) print(output []byte) {
	d.mu.Lock()
	d.launches.output = append(d.launches.output, output...)
	full := len(d.launches.output) > outputLimit
	d.mu.Unlock()
	if full {
		d.flush()
	}
}

func (d *Device) flush() {
	d.mu.Lock()
	output := d.launches.output
	d.launches.output = nil
	d.mu.Unlock()
	if len(output) > 0 && d.guest != nil {
		d.guest.print(output)
	} else if len(output) > 0 {
		fmt.Fprintf(os.Stdout, "%s", output)
	}
}

// report prints what kernels have printed, and returns a fault once.
func (d *Device) report() error {
	d.flush()
	d.mu.Lock()
	defer d.mu.Unlock()
	err := d.launches.fault
	d.launches.fault = nil
	return err
}
