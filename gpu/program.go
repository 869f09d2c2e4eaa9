package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/petermattis/goid"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/gpu/internal/counted"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/inject"
	"github.com/gpunb/gpunb/gpu/internal/nvcc"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/sim"
	"github.com/gpunb/gpunb/gpu/internal/sim/cudart"
	"github.com/gpunb/gpunb/gpu/internal/whole"
)

// RunProgram builds a whole program for the current device, and runs it in a process of its own, as part of
// any trace or count that is running. It panics as other calls do, and returns how the program failed.
func (internals) RunProgram(src *whole.Source, call whole.Call) error {
	for _, f := range src.Files { // findings and warnings read a cell's text, which an exported notebook has not given
		if at := callsite.At(f.Name, f.Line); f.Line > 0 && at.Source() == "" {
			own := counted.FilesOf(f.Name, f.Line, f.Text)[0]
			callsite.Remember(at.Cell, strings.Repeat("\n", own.Line-1)+own.Text)
		}
	}
	run := Current().runOnCard
	if Current().Simulated() {
		run = Current().simulate
	}
	err := run(src, call)
	if _, own := errors.AsType[*whole.ExitError](err); !own {
		op := "Run"
		if _, bad := errors.AsType[*driver.CompileError](err); bad {
			op = "Compile"
		}
		Current().check(op, err)
	}
	return err
}

func warn(log string) {
	if log = strings.TrimSpace(log); log != "" {
		notice.Printf("%s", log)
	}
}

func (d *Device) simulate(src *whole.Source, call whole.Call) error {
	p, log, err := cudart.Build(src, d.props, interrupt.Done())
	if err != nil {
		return err
	}
	warn(log)
	run := cudart.Run{Call: call, Cancel: interrupt.Done(), DeviceMemory: math.MaxInt64, HostMemory: hostRoom()}
	if limit := deviceQuota.limit.Load(); limit >= 0 {
		run.DeviceMemory = limit - deviceQuota.used.Load()
	}
	if rec := d.recorder.Load(); rec != nil {
		own, start := programRecorder{newRecorder(d), map[int]*stream{}}, d.drv.Now()
		run.Recorder = own
		defer func() { rec.addProcesses(inject.Run{Log: own.finish(d, start)}) }()
	}
	if n := d.count.Load(); n != nil {
		run.Counted = &counted.Run{}
		defer func() {
			if !interrupt.Raised() {
				n.addRun(d, run.Counted)
			}
		}()
	}
	return p.Run(d.drv.(*sim.Device), run)
}

// A programRecorder is the cudart.Recorder of one simulated program.
type programRecorder struct {
	*recorder
	streams map[int]*stream
}

func (r programRecorder) Issue(now time.Duration, stream int, written, uploaded []byte) driver.Tag {
	if uploaded != nil {
		return r.issue(now, stream, []use{{host: uploaded, upload: true}, {}})
	}
	return r.issue(now, stream, []use{{host: written, Access: record.Access{Write: true}}})
}

func (r programRecorder) Add(call record.Call, in *record.Stream, tag driver.Tag, ops []record.Op) {
	var s *stream
	if in != nil {
		s = cmp.Or(r.streams[in.ID], &stream{id: in.ID, nonBlocking: in.NonBlocking, priority: in.Priority})
		r.streams[in.ID], call.Stream = s, in.ID
	}
	r.add(call, s, tag, ops, nil)
}

func (r programRecorder) Waits(now time.Duration, stream int) { r.watch.Sync(now-r.origin, stream) }
func (r programRecorder) Range(named record.Range)            { r.addRange(named) }
func (r programRecorder) Merge(recording *driver.Recording)   { r.merge(recording) }

func (r programRecorder) finish(d *Device, start time.Duration) *record.Log {
	l := r.log(d, mark{}, start, d.drv.Now())
	l.Language, l.Goroutine = record.CUDA, goid.Get()
	for i := range l.Calls {
		l.Returned = max(l.Returned, l.Calls[i].End)
	}
	for i := range l.Ops {
		l.Ops[i].Unsure = l.Ops[i].Unsure && l.Ops[i].Touched == nil
	}
	return l
}

// missesUsualHeader matches nvcc's error for a name that a program has on the simulator without any #include.
var missesUsualHeader = regexp.MustCompile(`identifier "(\w*printf|\w*scanf|f?(put|get)(s|c|char)|f(open|close|flush)|perror|assert|std(in|out|err)|FILE|u?int\w+_t)" is undefined`)

func (d *Device) runOnCard(src *whole.Source, call whole.Call) error {
	dir, err := os.MkdirTemp("", "gpunb-program")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is only temporary files
	files, options, err := src.ForNVCC(dir)
	if err != nil {
		return err
	}
	cmd := src.Command(filepath.Join(dir, "program"), call)
	log, err := nvcc.Build(files, options, d.props.Major, d.props.Minor, cmd.Path, interrupt.Done())
	if err != nil && missesUsualHeader.MatchString(err.Error()) {
		log, err = nvcc.Build(files, append(options, "-include", "stdio.h,stdint.h,assert.h"), d.props.Major, d.props.Minor, cmd.Path, interrupt.Done())
	}
	if err != nil {
		return err
	}
	if warn(log); d.props.Ordinal > 0 { // so that the program's device 0 is this one
		card := strconv.Itoa(d.props.Ordinal)
		if visible := strings.Split(os.Getenv("CUDA_VISIBLE_DEVICES"), ","); len(visible) > d.props.Ordinal {
			card = visible[d.props.Ordinal]
		}
		cmd.Env = append(cmd.Env, "CUDA_VISIBLE_DEVICES="+card)
	}
	defer d.watchProcess(cmd)()
	if err := whole.Start(cmd, call); err != nil {
		return fmt.Errorf("starting the program: %w", err)
	}
	return whole.Wait(cmd, interrupt.Done())
}
