package bench

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/hook"
	"github.com/gpunb/gpunb/gpu/hook/background"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/internal/bridge"
)

const tuneBudget = 30 * time.Second

// Candidate is one point of a search.
type Candidate struct {
	Kernel *gpu.Kernel // compiled with the point's macros and template arguments

	axes []Axis
	at   []int
	read []atomic.Bool // for each axis, whether any candidate was asked for it
}

// Get returns the candidate's value on an axis, or its index if the axis has Labels.
func (c Candidate) Get(name string) int {
	i := slices.IndexFunc(c.axes, func(a Axis) bool { return a.name == name })
	if i < 0 {
		fail("Get", "there is no axis %q; this candidate is %v", name, c)
	}
	c.read[i].Store(true)
	return c.at[i]
}

// String lists the values, as in "block=256 TILE=4".
func (c Candidate) String() string { return pointName(c.axes, c.at) }

// Tune searches for the fastest way to run a kernel. The axes span the candidates, and
// launch runs one of them: it launches c.Kernel, in a shape that follows from c.Get. If it
// returns without giving the device work, the candidate is skipped.
//
// An axis from [Axis.AsDefine] sets a macro, and one from [Axis.AsTemplate] a template
// argument. Those are compiled on all cores, but never while a candidate is timed. A
// candidate that doesn't compile, cannot be launched, or fails an [Expect] is marked, and
// the search goes on. It tries all of them if the [Budget] allows, and otherwise those next
// to the best so far and others at random.
func Tune(k *gpu.Kernel, axes []Axis, launch func(c Candidate), options ...Option) *Tuning {
	start := time.Now()
	if launch == nil {
		fail("Tune", "the function is nil")
	}
	search := newSearch(axes)
	t := &tuner{kernel: k, launch: launch, config: configure(tuneBudget, options), built: map[string]*build{}, read: make([]atomic.Bool, len(axes))}
	macros, arguments := compileTime(search.axes, search.order[0])
	var names []string
	for _, m := range macros {
		names = append(names, m.Name)
	}
	if problem := internals.CheckVariants(k, names, len(arguments)); problem != "" {
		fail("Tune", "%s", problem)
	}
	defer background.Hold()()
	budget := t.config.budget
	t.config.budget, t.config.sweeping = min(sweepBudget, budget), true
	t.table = &Table{name: k.Name(), axes: search.axes, ranked: true}
	t.judge = newJudge(t.config.expected)
	defer t.judge.restore()

	planned, tried := len(search.order), 0
	report := hook.Notify().Progress("Tuning "+k.Name(), planned)
	defer func() { report(planned) }()
	due := func() bool { return tried > 0 && time.Since(start) >= budget }
	for tried < planned && !due() {
		batch := search.next(t.best(), min(runtime.GOMAXPROCS(0), 16, planned-tried))
		t.compile(batch)
		for _, at := range batch {
			if due() {
				break
			}
			t.try(at)
			tried++
			report(min(max(tried, int(float64(planned)*float64(time.Since(start))/float64(budget))), planned-1))
		}
	}
	return t.conclude(search.size, tried)
}

// A tuner is a running Tune.
type tuner struct {
	kernel  *gpu.Kernel
	launch  func(Candidate)
	config  config
	judge   *judge
	table   *Table
	built   map[string]*build
	read    []atomic.Bool
	skipped int
	doubted []Failure // results that are wrong, should the kernel turn out to overwrite its output
}

// A build is a variant of the kernel, or what compiling it panicked with.
type build struct {
	kernel  *gpu.Kernel
	failure any
}

func compileTime(axes []Axis, at []int) (macros []bridge.Macro, arguments []any) {
	for i, a := range axes {
		if a.macro {
			macros = append(macros, bridge.Macro{Name: a.name, Value: a.key(at[i])})
		}
		if a.argument {
			arguments = append(arguments, a.key(at[i]))
		}
	}
	return macros, arguments
}

func (t *tuner) buildKey(at []int) string {
	macros, arguments := compileTime(t.table.axes, at)
	return fmt.Sprintf("%q %q", macros, arguments)
}

func (t *tuner) compile(batch [][]int) {
	var all sync.WaitGroup
	for _, at := range batch {
		if key := t.buildKey(at); t.built[key] == nil {
			b := new(build)
			t.built[key] = b
			all.Go(func() {
				defer func() { b.failure = recover() }()
				macros, arguments := compileTime(t.table.axes, at)
				b.kernel = internals.Variant(t.kernel, macros, arguments)
			})
		}
	}
	all.Wait()
	interrupt.Poll()
}

func (t *tuner) candidate(at []int) Candidate {
	b := t.built[t.buildKey(at)]
	if b.failure != nil {
		panic(b.failure)
	}
	internals.Inherit(b.kernel, t.kernel)
	return Candidate{b.kernel, t.table.axes, at, t.read}
}

func (t *tuner) try(at []int) {
	defer t.nameTheCulprit(at)
	var v verdict
	var r *Result
	failure := attempt(func() {
		c := t.candidate(at)
		v = t.judge.verdict(func() bool {
			t.config.prepare(at)
			seen := internals.Watch(func() { t.launch(c) })
			t.checkLaunched(c, seen.Kernels)
			return seen.Issued > 0
		})
		if !v.skipped && v.wrong == nil {
			r = t.config.run(t.table.nameAt(at), at, func([]int) { t.launch(c) })
			t.checkLaunched(c, r.kernels)
		}
	})
	switch err := cmp.Or(failure, v.wrong); {
	case err != nil:
		t.table.Failures = append(t.table.Failures, Failure{at, err})
	case v.skipped || r.method == onHost:
		t.skipped++
	default:
		if t.table.Results = append(t.table.Results, r); v.doubt != nil {
			t.doubted = append(t.doubted, Failure{at, v.doubt})
		}
	}
	if t.judge.overwrites {
		for _, f := range t.doubted {
			t.table.Results = slices.DeleteFunc(t.table.Results, func(r *Result) bool { return slices.Equal(r.At, f.At) })
		}
		t.table.Failures, t.doubted = append(t.table.Failures, t.doubted...), nil
	}
}

func (t *tuner) checkLaunched(c Candidate, kernels map[any]bool) {
	if kernels[t.kernel] && !kernels[c.Kernel] {
		fail("Tune", "the function launched %s itself, which has none of the candidate's macros; launch the candidate's Kernel", t.kernel.Name())
	}
}

// nameTheCulprit is deferred. A fault on a card ends the search, so the error says how far that got.
func (t *tuner) nameTheCulprit(at []int) {
	p := recover()
	if e, ok := p.(*gpu.Error); ok && e.Sticky {
		named := *e
		named.Message += fmt.Sprintf(". Tune was trying %v; on the simulator it marks such a candidate and goes on", pointName(t.table.axes, at))
		if best := t.best(); best != nil {
			named.Message += fmt.Sprintf(". The best so far was %v", pointName(t.table.axes, best))
		}
		p = &named
	}
	if p != nil {
		panic(p)
	}
}

func (t *tuner) best() []int {
	if len(t.table.Results) == 0 {
		return nil
	}
	return t.table.Best().At
}

func (t *tuner) conclude(size, tried int) *Tuning {
	if len(t.table.Results) == 0 && len(t.table.Failures) == 0 {
		fail("Tune", "the function gave the device no work for any of %d candidates; launch c.Kernel in it", tried)
	} else if len(t.table.Results) == 0 {
		first := t.table.Failures[0]
		about := fmt.Sprintf("none of %d candidates worked; at %v", tried, pointName(t.table.axes, first.At))
		if e, ok := errors.AsType[*gpu.Error](first.Err); ok {
			named := *e
			named.Op = "Tune: " + about + ": " + e.Op
			panic(&named)
		}
		fail("Tune", "%s: %v", about, first.Err)
	}
	slices.SortFunc(t.table.Failures, func(a, b Failure) int { return slices.Compare(a.At, b.At) })
	slices.SortFunc(t.table.Results, func(a, b *Result) int { return slices.Compare(a.At, b.At) })
	slices.SortStableFunc(t.table.Results, func(a, b *Result) int { return cmp.Compare(median(a.samples), median(b.samples)) })
	best := *t.table.Results[0]
	best.Name = t.table.name // the same in every run, whichever candidate wins
	best.announce()
	found := &Tuning{Best: t.candidate(best.At), Table: t.table, size: size, tried: tried, skipped: t.skipped, checked: len(t.config.expected) > 0}
	for i, a := range t.table.axes {
		if !a.macro && !a.argument && !t.read[i].Load() && len(a.values) > 1 && (t.config.setup == nil || i >= 2) {
			found.idle = append(found.idle, a.name)
		}
	}
	return found
}
