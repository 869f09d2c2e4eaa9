// Package calibrate measures a card and writes what it finds into a profile.
//
// Costs of calls are timed directly. For each number that can't be, a small
// program whose time depends on it runs on the card, and the number is then set
// so that the model gives that program the same time.
package calibrate

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/profile"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// Options adjusts a calibration.
type Options struct {
	Cancel   driver.Cancel
	Progress func(done int) // of Steps; may be nil
	// Size is the most for each of the two device, two pinned and two pageable
	// buffers. They are made smaller if little device memory is free.
	Size int64
}

var steps = [...]func(*session){
	(*session).chipClock, (*session).callCosts, (*session).memoryCalls, (*session).launches,
	(*session).copies, (*session).pageableCopies, (*session).deviceMemory,
}

// Steps is the number of steps that Options.Progress counts.
const Steps = len(steps)

// The range of Options.Size. Smaller buffers would make copies too short to time.
const (
	smallest       = 16 << 20
	Largest  int64 = 256 << 20
)

// session is a calibration under way.
type session struct {
	*lab
	p    *profile.Profile
	fits []func()
}

// Run measures dev, which nothing else may use meanwhile. Numbers that it doesn't
// measure come from the nearest built-in profile, and are marked as estimated.
func Run(dev driver.Device, opts Options) (*profile.Profile, error) {
	free, _, err := dev.MemInfo()
	if err != nil {
		return nil, err
	}
	size := min(opts.Size, Largest, free/3) / smallest * smallest
	if size < smallest {
		return nil, fmt.Errorf("calibration needs %s each of free device and pinned memory; free some buffers", units.Bytes(3*smallest))
	}
	s := &session{lab: newLab(dev, size, opts.Cancel), p: Describe(dev.Properties())}
	for i, step := range steps {
		if !s.ok(nil) {
			break
		}
		step(s)
		if opts.Progress != nil {
			opts.Progress(i + 1)
		}
	}
	err = s.close()
	if e, ok := errors.AsType[*driver.Error](err); ok && e.Code == driver.OutOfMemory { // pinned memory may have a cap
		opts.Size = size / 2
		return Run(dev, opts)
	} else if err != nil {
		return nil, err
	}
	// Each program depends a little on the others' numbers too, so go round until they settle.
	for range 4 {
		for _, fit := range s.fits {
			fit()
		}
	}
	s.p.Note = fmt.Sprintf("Calibrated with CUDA %s.", dev.Properties().Driver)
	if err := s.p.Validate(); err != nil {
		return nil, fmt.Errorf("the measurements make no sense (%w); is another program using the card?", err)
	}
	return s.p, nil
}

// Describe returns the nearest built-in profile, changed to what the driver reports of a card.
func Describe(c *driver.Properties) *profile.Profile {
	p := profile.Nearest(c.Name, c.Major, c.Minor)
	clear(p.Sources)
	p.Name, p.Card, p.Note = "", c.Name, ""
	if p.Major == c.Major && p.Minor == c.Minor {
		p.Mark(profile.DataSheet, &p.DoubleCores, &p.Queues.Kernels, &p.Queues.LateSignals)
	} else if c.Minor != 0 || c.Major == 12 {
		p.DoubleCores = 2 // only the data-centre chips, x.0, have many
	}
	if c.CoresPerMultiprocessor > 0 {
		p.Cores = c.CoresPerMultiprocessor
		p.Mark(profile.DataSheet, &p.Cores)
	}
	if !c.ConcurrentKernels {
		p.Queues.Kernels = 1
	}
	p.Major, p.Minor, p.Multiprocessors = c.Major, c.Minor, c.Multiprocessors
	if c.ClockKHz > 0 {
		p.Clock = float64(c.ClockKHz) * 1e3
	}
	p.Limits = Limits(c)
	m, l := &p.Memory, &p.Limits
	m.Size, m.Clock, m.BusBits, m.L2 = c.Memory, float64(c.MemoryClockKHz)*1e3, c.MemoryBusBits, c.L2Cache
	p.Queues.CopyEngines, p.Queues.Work = c.CopyEngines, max(c.HardwareQueues, 1)
	p.Mark(profile.DataSheet, &p.Queues.Work)
	p.Mark(profile.Measured, &p.Major, &p.Minor, &p.Multiprocessors, &m.Size, &m.Clock, &m.BusBits, &m.L2, &p.Queues.CopyEngines,
		&l.ThreadsPerBlock, &l.ThreadsPerSM, &l.BlocksPerSM, &l.RegistersPerBlock, &l.RegistersPerSM,
		&l.SharedPerBlock, &l.SharedPerSM, &l.SharedOptIn, &l.SharedReserved)
	return p
}

// Limits returns a card's limits on occupancy.
func Limits(c *driver.Properties) profile.Limits {
	return profile.Limits{
		ThreadsPerBlock: c.MaxThreadsPerBlock, ThreadsPerSM: c.MaxThreadsPerMultiprocessor, BlocksPerSM: c.MaxBlocksPerMultiprocessor,
		RegistersPerBlock: c.RegistersPerBlock, RegistersPerSM: c.RegistersPerMultiprocessor,
		SharedPerBlock: c.SharedPerBlock, SharedPerSM: c.SharedPerMultiprocessor,
		SharedOptIn: c.SharedPerBlockOptIn, SharedReserved: c.SharedReservedPerBlock,
	}
}

func (s *session) setDelay(field *time.Duration, d time.Duration) {
	*field = max(d, 1)
	s.p.Mark(profile.Measured, field)
}

func (s *session) setRate(field *float64, perSecond float64) {
	*field = fourDigits(perSecond)
	s.p.Mark(profile.Measured, field)
}

func fourDigits(x float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(x))-3)
	return math.Round(x/unit) * unit
}

// fitDelay times prog now, and later gives the fields the one value at which the model agrees.
func (s *session) fitDelay(prog program, fields ...*time.Duration) {
	s.fit(prog, 1, float64(time.Millisecond), func(x float64) {
		for _, field := range fields {
			s.setDelay(field, time.Duration(math.Round(x)))
		}
	})
}

// fitRate is fitDelay for a bandwidth.
func (s *session) fitRate(prog program, field *float64) {
	s.fit(prog, 1e12, 1e8, func(x float64) { s.setRate(field, x) })
}

// fit bisects between the values that make prog fastest and slowest.
func (s *session) fit(prog program, fastest, slowest float64, set func(float64)) {
	measured := s.elapsed(prog)
	s.fits = append(s.fits, func() {
		fast, slow := fastest, slowest
		for range 18 {
			middle := math.Sqrt(fast * slow)
			if set(middle); prog.predict(s.p) < measured {
				fast = middle
			} else {
				slow = middle
			}
		}
	})
}
