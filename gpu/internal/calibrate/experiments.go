package calibrate

import (
	"time"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/profile"
)

const (
	us  = time.Microsecond
	mib = 1 << 20

	// burst is how many calls are timed together. A stream holds more without blocking.
	burst = 64
	// pause is a kernel that outlasts the calls around it, so that the card, not the host, sets the pace.
	pause = 40 * us
	// hostCache is how much data is taken to stay in the host's cache. More may, but
	// only after many passes, and only while the machine's other users let it.
	hostCache = 4 * mib
)

// perSecond returns the rate at which an amount explains the difference between two times.
func perSecond(amount float64, long, short time.Duration) float64 {
	return amount / max(long-short, 1).Seconds()
}

// chipClock measures the clock rate that a working card really has.
func (s *session) chipClock() {
	const long = 5 * time.Millisecond
	s.elapsed(program{busy(1, 4*long)}) // wakes a card that saves power
	cycles := long.Seconds() * s.clock
	hertz := perSecond(cycles, s.elapsed(program{busy(1, long+pause)}), s.elapsed(program{busy(1, pause)}))
	s.setRate(&s.p.Clock, hertz)
	s.clock = s.p.Clock
}

func (s *session) callCosts() {
	c := &s.p.Calls
	s.setDelay(&c.Launch, s.issuing(repeat(4*burst, busy(1, 0))))
	s.setDelay(&c.Copy, s.issuing(repeat(burst, up(1, 64<<10), down(2, 64<<10))))
	s.setDelay(&c.Sync, s.issuing(repeat(burst, on(1, model.SyncStream), on(0, model.SyncDevice))))
	s.setDelay(&c.Graph, s.issuing(repeat(burst/4, replay(1, repeat(4, busy(1, 0))))))

	// Events cost less when the stream is idle, which is not when programs use them.
	behindKernel := func(call func() error) time.Duration {
		launch := s.launch(busy(1, time.Millisecond))
		return s.median(func() time.Duration {
			s.ok(s.dev.Launch(s.streams[1], launch, 0))
			s.ok(s.dev.Record(s.streams[1], s.events[0]))
			start := s.dev.Now()
			for range burst {
				s.ok(call())
			}
			each := (s.dev.Now() - start) / burst
			s.ok(s.dev.Sync(s.cancel))
			return each
		})
	}
	s.setDelay(&c.Record, behindKernel(func() error { return s.dev.Record(s.streams[1], s.events[1]) }))
	s.setDelay(&c.Wait, behindKernel(func() error { return s.dev.Wait(s.streams[2], s.events[0]) }))
	s.setDelay(&c.Query, behindKernel(func() error {
		_, err := s.dev.QueryEvent(s.events[0])
		return err
	}))
}

func (s *session) memoryCalls() {
	c, dev := &s.p.Calls, s.dev
	// timeTo times acquire, and then calls the function that it returns.
	timeTo := func(acquire func() (release func() error, err error)) time.Duration {
		return s.median(func() time.Duration {
			start := dev.Now()
			release, err := acquire()
			took := dev.Now() - start
			if s.ok(err); err == nil {
				s.ok(release())
			}
			return took
		})
	}
	s.setDelay(&c.Alloc, timeTo(func() (func() error, error) {
		p, err := dev.Alloc(4 * mib)
		return func() error { return dev.Free(p, nil) }, err
	}))
	s.fitDelay(program{move(0, model.Alloc, 4*mib), busy(1, pause), on(0, model.Free)}, &c.Free)

	if dev.Properties().MemoryPools {
		// While one allocation lasts, the pool keeps the memory around it.
		stream := s.streams[1]
		if held, err := dev.AllocAsync(stream, 1<<10); s.ok(err) {
			s.setDelay(&c.Pool, timeTo(func() (func() error, error) {
				p, err := dev.AllocAsync(stream, 64<<10)
				return func() error { return dev.FreeAsync(stream, p) }, err
			}))
			s.ok(dev.FreeAsync(stream, held))
			s.ok(dev.Sync(s.cancel))
		}
	}

	pin := func(bytes int) time.Duration {
		mem := s.pageable[1][:bytes]
		return timeTo(func() (func() error, error) {
			_, err := dev.Register(mem, false)
			return func() error { return dev.Unregister(mem) }, err
		})
	}
	const few = 64 << 10
	s.setDelay(&c.Pin, pin(few))
	s.setRate(&c.PinRate, perSecond(smallest-few, pin(smallest), c.Pin))
}

func (s *session) launches() {
	d := &s.p.Delays
	// Only the sum of these two can be seen from the host.
	s.fitDelay(repeat(burst/2, busy(1, pause), on(1, model.SyncStream)), &d.Submit, &d.Wake)
	s.fitDelay(repeat(burst, busy(1, pause)), &d.KernelGap)
	s.fitDelay(repeat(burst, busy(1, pause), on(1, model.Record)), &d.Event)
	s.fitDelay(program{replay(1, repeat(4*burst, busy(1, 0)))}, &d.GraphNode)
	s.fitDelay(repeat(burst/4, busy(1, pause), on(1, model.Callback)), &d.Callback)
	s.fitDelay(program{blocks(1, int64(s.p.Multiprocessors)*1000, 32, 0)}, &d.Block)
}

func (s *session) copies() {
	l, d := &s.p.Link, &s.p.Delays
	s.fitRate(program{up(1, s.size)}, &l.Upload)
	s.fitRate(program{down(1, s.size)}, &l.Download)
	// The kernel lets the host queue all the copies before the first starts.
	s.fitDelay(append(program{busy(1, burst/4*pause)}, repeat(burst, down(1, 64<<10))...), &d.Copy)
	s.fitDelay(append(program{busy(1, burst/4*pause)}, repeat(burst, up(1, 64<<10))...), &d.Fetch)
	s.fitDelay(repeat(burst/2, up(1, mib/4), busy(1, pause), down(1, mib/4)), &d.Signal)
	if s.p.Queues.CopyEngines < 2 {
		s.fits = append(s.fits, func() { l.Both = max(l.Upload, l.Download) })
		return
	}

	// Time a copy while a longer one in the other direction goes on throughout.
	beside := func(timed, other model.Call) float64 {
		timed.Bytes, other.Bytes = s.size/4, s.size
		second := on(1, model.Record)
		second.Event = 1
		steps := s.compile(program{other, on(1, model.Record), timed, second, on(0, model.SyncDevice)})[0]
		return perSecond(float64(timed.Bytes), s.median(func() time.Duration {
			for _, step := range steps {
				s.ok(step())
			}
			took, err := s.dev.Elapsed(s.events[0], s.events[1])
			s.ok(err)
			return took
		}), 0)
	}
	upRate, downRate := beside(up(1, 0), down(2, 0)), beside(down(1, 0), up(2, 0))
	s.setRate(&l.Both, upRate+downRate)
	l.UploadShare = min(max(float64(int(100*upRate/(upRate+downRate)+0.5)), 1), 99)
	s.p.Mark(profile.Measured, &l.UploadShare)
}

func (s *session) pageableCopies() {
	l := &s.p.Link
	l.HostCache = hostCache
	s.fitRate(program{pageable(up(1, hostCache))}, &l.PageableUploadCached)
	s.fitRate(program{pageable(up(1, max(s.size/2, smallest)))}, &l.PageableUpload)
	s.fitRate(program{pageable(down(1, s.size/2))}, &l.PageableDownload)
}

func (s *session) deviceMemory() {
	const launches = 4
	m := &s.p.Memory
	empty := s.kernelTime(s.launch(busy(1, 0)), launches)
	speed := func(f driver.Function, from driver.Ptr, bytes, passes int64) float64 {
		return perSecond(float64(launches*passes*bytes), s.kernelTime(overVectors(f, from, s.out, bytes), launches), empty)
	}
	s.setRate(&m.Bandwidth, speed(s.stream, s.in, s.size, 2))
	if cached := min(int64(m.L2/4), s.size); cached >= mib/4 {
		s.setRate(&m.L2Bandwidth, max(speed(s.stream, s.in, cached, 2), m.Bandwidth))
	}
	if s.mapped != 0 {
		s.setRate(&s.p.Link.Mapped, speed(s.readOnly, s.mapped, smallest/2, 1))
	}
}
