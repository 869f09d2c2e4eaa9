// Package sim is the back end that needs no card. Package cpu runs its kernels,
// and package model says when each piece of work starts and ends.
//
// Only calls move the modelled time, and package clock keeps it the same however Go
// schedules their goroutines. Work takes effect when the clock reaches it, not when
// it is issued, so a program that forgets to wait sees stale data.
package sim

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/counts"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/profile"
	"github.com/gpunb/gpunb/gpu/internal/sim/clock"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu"
	"github.com/gpunb/gpunb/gpu/internal/suspect"
)

// Device is a simulated card. It implements driver.Device.
type Device struct {
	profile *profile.Profile
	props   driver.Properties
	machine *cpu.Machine
	program driver.Program
	clock   *clock.Clock
	guest   *guest // set if the device serves a whole program

	unfinished atomic.Int64 // queued work with an effect
	owed       *ledger
	transcript atomic.Pointer[Transcript]
	stains     suspect.Map // device memory that flawed launches have written

	// These belong to the clock's stepper.
	card   *model.Card
	reads  map[*stream][]*copying // unfinished copies out of device memory, in issue order
	ranked int                    // streams that have been used

	mu         sync.Mutex        // guards the rest, and is never held while waiting
	callers    map[int64]*caller // by goroutine
	handles    uintptr
	streams    map[driver.Stream]*stream
	events     map[driver.Event]*event
	functions  map[driver.Function]*function
	graphs     map[driver.Graph]*graph
	sizes      map[driver.Ptr]int64
	mapped     map[uintptr]uint64 // by host address, which leaves the memory to the collector
	used       int64
	launches   launches
	callbacks  map[*callback]struct{} // queued or running, and not given up
	landing    []*copying             // blocking uploads that return before they end, in order
	recording  *driver.Recording
	traceStart time.Duration
	touches    int // in the recording
	cache      *l2Cache
	counting   bool
	counted    []*counts.Kernel // in the order of the calls
}

var _ driver.Device = (*Device)(nil)

// Open returns a device with a built-in profile, or the profile in a file. The
// empty name means the default.
func Open(name string, program driver.Program) (driver.Device, error) {
	p, err := profile.Load(name)
	if err != nil {
		return nil, &driver.Error{Code: driver.InvalidDevice, Message: err.Error()}
	}
	connect(p, os.Getenv("CUDA_DEVICE_MAX_CONNECTIONS"))
	d, err := New(p)
	if err != nil {
		return nil, err
	}
	d.program = program
	if profile.IsFile(name) {
		d.props.Profile = name // so that "sim:" and this open the same device again
	}
	return d, nil
}

// connect sets the number of hardware queues as the driver would, on a card with Hyper-Q.
func connect(p *profile.Profile, setting string) {
	if n, err := strconv.Atoi(setting); err == nil && n > 0 && p.Queues.Work > 1 {
		p.Queues.Work = min(n, 32)
	}
}

// New returns a device with the given profile, which it keeps.
func New(p *profile.Profile) (*Device, error) {
	if err := p.Validate(); err != nil {
		return nil, &driver.Error{Code: driver.InvalidDevice, Message: err.Error()}
	}
	machine, err := cpu.New(cpu.Config{ClockHz: p.Clock, Multiprocessors: p.Multiprocessors})
	if err != nil {
		return nil, &driver.Error{Message: fmt.Sprintf("cannot start the simulator: %v", err)}
	}
	d := &Device{
		profile: p, props: properties(p), machine: machine, owed: newLedger(machine), card: model.New(p),
		reads:     map[*stream][]*copying{},
		program:   driver.Plain{},
		callers:   map[int64]*caller{},
		streams:   map[driver.Stream]*stream{driver.DefaultStream: {}},
		events:    map[driver.Event]*event{},
		functions: map[driver.Function]*function{},
		graphs:    map[driver.Graph]*graph{},
		sizes:     map[driver.Ptr]int64{},
		mapped:    map[uintptr]uint64{},
		callbacks: map[*callback]struct{}{},
	}
	d.FlushCache()
	d.clock = clock.New(d.card)
	d.currentCaller()
	return d, nil
}

// Properties describes the profile's card.
func (d *Device) Properties() *driver.Properties { return &d.props }

// Profile returns a copy of the device's profile.
func (d *Device) Profile() *profile.Profile { return d.profile.Clone() }

// ProfileJSON returns the profile as a JSON value, for traces to carry.
func (d *Device) ProfileJSON() []byte {
	data, _ := json.Marshal(d.profile) // New has validated it
	return data
}

// Sync waits for all work.
func (d *Device) Sync(c driver.Cancel) error {
	return d.wait(&call{Call: model.Call{Kind: model.SyncDevice}}, c)
}

// Idle reports whether all work has finished by the present modelled time.
func (d *Device) Idle() (bool, error) { return d.unfinished.Load() == 0, nil }

// Now returns the modelled time, which stands still while the caller runs.
func (d *Device) Now() time.Duration { return d.clock.Now() }

// Work lets modelled time pass for the calling goroutine.
func (d *Device) Work(t time.Duration, c driver.Cancel) error {
	if t <= 0 {
		return nil
	}
	return d.do(&call{Call: model.Call{Cost: t}}, c)
}

// Speed returns the profile's clock rate. A simulated card is never throttled.
func (d *Device) Speed() (kHz int, throttled bool) { return d.props.ClockKHz, false }

// Close drops queued work and releases all memory.
func (d *Device) Close() error {
	d.mu.Lock()
	d.launches.closed = true
	d.mu.Unlock()
	d.stopKernel(0)
	d.clock.Close()
	return d.machine.Close()
}

// handle returns a new handle. The caller holds d.mu.
func (d *Device) handle() uintptr {
	d.handles++
	return d.handles
}

// hostError turns an error of package cpu into one of package driver.
func hostError(code driver.Code, err error) error {
	_, known := errors.AsType[*driver.Error](err)
	_, compile := errors.AsType[*driver.CompileError](err)
	if err == nil || known || compile || errors.Is(err, driver.ErrCancelled) {
		return err
	}
	return &driver.Error{Code: code, Message: err.Error()}
}
