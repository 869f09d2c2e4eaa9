package clock

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// toy is a model whose calls only take time.
type toy struct {
	*Clock
	now     time.Duration
	pending []*work
	log     []string // each call's name and times, in the order of their ends
}

type work struct {
	m           *toy
	name        string
	start, cost time.Duration
	returned    func()
}

func newToy(t testing.TB) *toy {
	m := &toy{}
	m.Clock = New(m)
	t.Cleanup(m.Close)
	return m
}

func (m *toy) Now() time.Duration { return m.now }

func (m *toy) Step() bool {
	if len(m.pending) == 0 || m.pending[0].cost == never {
		return false
	}
	w := m.pending[0]
	m.pending, m.now = m.pending[1:], w.start+w.cost
	m.log = append(m.log, fmt.Sprintf("%s %d-%d", w.name, w.start, m.now))
	w.returned()
	return true
}

const never = 1 << 60

func (w *work) Issue(returned func()) {
	w.start, w.returned = w.m.now, returned
	i, _ := slices.BinarySearchFunc(w.m.pending, w.start+w.cost+1, func(p *work, end time.Duration) int { return cmp.Compare(p.start+p.cost, end) })
	w.m.pending = slices.Insert(w.m.pending, i, w)
}

func (w *work) Compare(other Call) int { return cmp.Compare(w.name, other.(*work).name) }

func (m *toy) work(name string, cost time.Duration) {
	if err := m.Do(&work{m: m, name: name, cost: cost}, nil); err != nil {
		panic(err)
	}
}

// style is how a program starts and stops its goroutines: announced, as in a cell, or not.
type style struct {
	run, start, wait func(func())
	sleep            func(time.Duration)
}

func inBothStyles(t *testing.T, test func(*testing.T, style)) {
	plainly := func(f func()) { f() }
	for name, s := range map[string]style{
		"participants": {Run, Go, Wait, Sleep},
		"strangers":    {plainly, func(f func()) { go f() }, plainly, time.Sleep},
		// Participants that block inside compiled code.
		"silent waits": {Run, Go, plainly, Sleep},
	} {
		t.Run(name, func(t *testing.T) { s.run(func() { test(t, s) }) })
	}
}

// all runs each function in a goroutine of its own, and waits for them.
func (s style) all(m *toy, fs ...func()) {
	var wg sync.WaitGroup
	for _, f := range fs {
		wg.Add(1)
		s.start(func() {
			defer wg.Done()
			m.Join()
			f()
		})
	}
	s.wait(wg.Wait)
}

// dawdle takes real time in one of several ways, as a slower or busier machine would.
func (s style) dawdle() {
	switch rand.IntN(12) {
	case 0, 1:
		runtime.Gosched()
	case 2, 3:
		for start := time.Now(); time.Since(start) < 400*time.Microsecond; { //nolint:revive // it spins on purpose
		}
	case 4:
		s.sleep(rand.N(2 * time.Millisecond))
	case 5:
		runtime.GC()
	}
}

// relay has a hand a value to b, and b to the caller, with c working beside them.
func (s style) relay(t *testing.T) {
	t.Helper()
	m, handed := newToy(t), make(chan bool)
	s.all(m,
		func() { s.dawdle(); m.work("a", 3); s.dawdle(); s.wait(func() { handed <- true }); m.work("a", 4) },
		func() { s.dawdle(); m.work("b", 1); s.wait(func() { <-handed }); runtime.Gosched(); m.work("b", 4) },
		func() { s.dawdle(); m.work("c", 5); s.dawdle(); m.work("c", 1) },
	)
	m.work("main", 1)
	want := []string{"b 0-1", "a 0-3", "c 0-5", "c 5-6", "a 3-7", "b 3-7", "main 7-8"}
	if !slices.Equal(m.log, want) || m.Clock.Now() != 8 {
		t.Fatalf("at %d: got %q, want %q", m.Clock.Now(), m.log, want)
	}
}

func TestTimePassesOnlyWhenAllHaveStopped(t *testing.T) {
	inBothStyles(t, func(t *testing.T, s style) {
		for range 40 {
			s.relay(t)
		}
	})
}

func TestAGoroutineThatIsLockedToItsThreadIsWaitedFor(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	const rounds = 300
	missed := func(s style) (n int) {
		m, done := newToy(t), make(chan bool, 2)
		for range rounds {
			start := m.Clock.Now()
			Go(func() { m.work("long", 5); done <- true })
			Go(func() { m.work("short", 1); done <- true })
			if s.wait(func() { <-done }); m.Clock.Now() != start+1 {
				n++
			}
			m.work("main", 9)
			<-done
		}
		return n
	}
	Run(func() {
		if n := missed(style{wait: Wait}); n > 0 {
			t.Errorf("time passed during %d of %d announced wake-ups", n, rounds)
		}
		// The system shows the thread's state a moment late, which a very busy machine can stretch.
		if n := missed(style{wait: func(block func()) { block() }}); n > 3 {
			t.Errorf("time passed during %d of %d silent wake-ups", n, rounds)
		}
	})
}

func TestBackgroundWorkIsWaitedForOnlyOnce(t *testing.T) {
	Run(func() {
		var stop atomic.Bool
		var ended sync.WaitGroup
		ended.Add(2)
		defer ended.Wait()
		defer stop.Store(true)
		blocked := make(chan bool)
		defer close(blocked)
		Go(func() { defer ended.Done(); <-blocked }) // as in compiled code: it must not be blamed
		newToy(t).work("first", 1)
		Go(func() {
			defer ended.Done()
			for !stop.Load() { //nolint:revive // it spins on purpose
			}
		})
		newToy(t).work("second", 1)
		if n := participants.background.Load(); n != 1 {
			t.Fatalf("%d goroutines count as background work, want the one that spins", n)
		}
		for range 3 {
			style{Run, Go, Wait, Sleep}.relay(t)
		}
	})
	for participants.started.Load() > 0 {
		runtime.Gosched()
	}
	if n := participants.background.Load(); n != 0 {
		t.Errorf("%d goroutines still count as background work", n)
	}
}

func TestTheMainGoroutineCanBeTheBackgroundWork(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	Run(func() {
		m := newToy(t)
		var done atomic.Bool
		Go(func() {
			defer done.Store(true)
			for range 200 {
				m.work("a", 1)
			}
		})
		for !done.Load() { //nolint:revive // it spins on purpose
		}
		if m.Clock.Now() != 200 {
			t.Errorf("ended at %d", m.Clock.Now())
		}
	})
}

// park starts n goroutines that wait until the test ends.
func (s style) park(t testing.TB, n int) {
	end := make(chan bool)
	var ended sync.WaitGroup
	ended.Add(n)
	t.Cleanup(func() { close(end); ended.Wait() })
	for range n {
		s.start(func() { defer ended.Done(); s.wait(func() { <-end }) })
	}
}

func TestParkedGoroutinesAreNotVisited(t *testing.T) {
	inBothStyles(t, func(t *testing.T, s style) {
		s.park(t, 20_000)
		m := newToy(t)
		m.work("first", 1)
		participants.mu.Lock()
		visited := len(participants.listed)
		participants.mu.Unlock()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		s.all(m, func() { m.work("a", 2) }, func() { m.work("b", 1) })
		runtime.ReadMemStats(&after)
		if bytes := after.TotalAlloc - before.TotalAlloc; visited > 1 || bytes > 100_000 || m.Clock.Now() != 3 {
			t.Errorf("%d goroutines are still listed, and two calls allocated %d bytes and ended at %d", visited, bytes, m.Clock.Now())
		}
	})
}

func TestHoldKeepsTimeStill(t *testing.T) {
	m, release, done := newToy(t), Hold(), make(chan bool)
	go func() { m.work("long", 9); close(done) }()
	select {
	case <-done:
		t.Error("time passed")
	case <-time.After(30 * time.Millisecond):
	}
	go m.work("short", 1)
	release()
	if <-done; !slices.Equal(m.log, []string{"short 0-1", "long 0-9"}) {
		t.Errorf("got %q", m.log)
	}
}

func TestCancelAndClose(t *testing.T) {
	m, cancel := newToy(t), make(chan struct{})
	time.AfterFunc(time.Millisecond, func() { close(cancel) })
	if err := m.Do(&work{m: m, cost: never}, cancel); !errors.Is(err, ErrCancelled) {
		t.Errorf("a call that never returns gave %v", err)
	}
	if m.work("later", 2); m.Clock.Now() != 2 {
		t.Errorf("the next call ended at %d", m.Clock.Now())
	}
	m.Close()
	if err := m.Do(&work{m: m}, nil); !errors.Is(err, ErrClosed) {
		t.Errorf("a closed clock gave %v", err)
	}
}

// The time for each goroutine should depend neither on their number nor on the parked ones.
func BenchmarkGoroutines(b *testing.B) {
	s := style{Run, Go, Wait, Sleep}
	for _, c := range []struct{ working, parked int }{{100, 0}, {400, 0}, {1600, 0}, {100, 20_000}} {
		b.Run(fmt.Sprintf("%d beside %d parked", c.working, c.parked), func(b *testing.B) {
			s.park(b, c.parked)
			m := newToy(b)
			m.work("", 1)
			job := func() { m.work("", 1); m.work("", 2); m.work("", 3) }
			for b.Loop() {
				s.all(m, slices.Repeat([]func(){job}, c.working)...)
			}
			b.ReportMetric(b.Elapsed().Seconds()*1e6/float64(b.N*c.working), "µs/goroutine")
		})
	}
}
