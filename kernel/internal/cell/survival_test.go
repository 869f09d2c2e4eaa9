package cell

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"weak"

	"go.uber.org/goleak"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/kernel/internal/front"
)

// interruptible returns a session in which soon() asks for an interrupt a moment
// later, by when the cell is usually waiting. Either order must give the same.
func interruptible(t *testing.T) *Session {
	s := NewSession(nil)
	if err := s.Define("soon", func() { time.AfterFunc(2*time.Millisecond, interrupt.Raise) }); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestInterruptStopsACellAndKeepsItsState(t *testing.T) {
	const setup = `n := 0
bump := func() int { n++; return n }
c := make(chan int)
var wg sync.WaitGroup
var mu sync.Mutex
var rw sync.RWMutex
func fib(n int) int { if n < 2 { return n }; return fib(n-1) + fib(n-2) }
type spin struct{}
func (spin) String() string { for {} }`
	// The interrupt may come before any of code has run, so what after relies on goes in before.
	for name, c := range map[string]struct{ before, code, after string }{
		"loop":             {code: "for {}"},
		"goto":             {code: "again: goto again"},
		"range":            {code: "for range math.MaxInt {}"},
		"iterator":         {code: "for range func(yield func() bool) { for yield() {} } {}"},
		"recursion":        {code: "fib(90)"},
		"sleep":            {code: "time.Sleep(time.Hour)"},
		"sleep by value":   {code: "f := time.Sleep; f(time.Hour)"},
		"receive":          {code: "<-c"},
		"send":             {code: "c <- 1", after: "select { case <-c: panic(0); default: }"},
		"range a channel":  {code: "for range c {}"},
		"select":           {code: "select { case <-c: case c <- 1: }"},
		"empty select":     {code: "select {}"},
		"WaitGroup":        {code: "wg.Add(1); wg.Wait()", after: "var wg sync.WaitGroup; wg.Go(runtime.Gosched); wg.Wait()"},
		"Mutex":            {before: "mu.Lock()", code: "mu.Lock()", after: "mu.Unlock(); mu.Lock()"},
		"Locker":           {code: "var l sync.Locker = &mu; l.Lock(); l.Lock()"},
		"RWMutex":          {code: "rw.RLock(); rw.Lock()", after: "rw.RLock()"},
		"Cond":             {code: "mu.Lock(); defer mu.Unlock(); sync.NewCond(&mu).Wait()", after: "mu.Lock()"},
		"recover":          {code: "for { func() { defer func() { recover() }(); for {} }() }"},
		"panic in a defer": {code: "defer func() { recover() }(); defer panic(1); for {}"},
		"endless defer":    {code: "defer func() { for {} }(); defer func() { <-c }(); for {}"},
		"cleanup":          {code: "mu.Lock(); defer func() { for range 3 { runtime.Gosched() }; mu.Unlock() }(); for {}", after: "mu.Lock()"},
		"deferred unlock":  {code: "for { func() { mu.Lock(); defer func() { mu.Unlock() }() }() }", after: "if !mu.TryLock() { panic(0) }"},
		"swallowed by fmt": {code: "_ = fmt.Sprint(spin{}); n = 100"},
		"callback":         {code: "sort.Slice([]int{1, 2}, func(int, int) bool { for {} })"},
		"background":       {before: "go func() { c <- 1 }()", code: "for {}", after: "_ = <-c"},
	} {
		t.Run(name, func(t *testing.T) {
			defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
			got := transcript(t, interruptible(t), setup, c.before+"\nbump(); soon(); "+c.code, c.after, "bump()")
			if !strings.HasPrefix(got, "Interrupted") || !strings.HasSuffix(got, "|2") || strings.Count(got, "|") != 1 {
				t.Errorf("got %s, want an interrupt and then 2", got)
			}
		})
	}
}

func TestInterruptNamesTheLoop(t *testing.T) {
	p, err := NewSession(nil).Prepare("n := 0\n\nfor {}", 1, 1)
	if err != nil {
		t.Fatal(err)
	}
	defer interrupt.Begin()()
	interrupt.Raise()
	if _, err := p.Run(); err == nil || err.Error() != "In[1]:3: interrupted" {
		t.Errorf("got %v", err)
	}
}

func TestFatalEndsCostNoVariables(t *testing.T) {
	const keep, check = "kept := 7", "kept"
	testNotebooks(t,
		notebook("exit", "Panic 2:2|7", keep, "defer func() { recover(); kept = 0 }()\nos.Exit(3)", check),
		notebook("exit with success", "7", keep, "os.Exit(0)\nkept = 0", check),
		notebook("exit swallowed by fmt", "Panic 2:2|7", keep, "type T int\nfunc (T) String() string { os.Exit(1); return \"\" }\n_ = fmt.Sprint(T(0))\nkept = 0", check),
		notebook("logger", "Panic 2:1|7", keep, "log.New(io.Discard, \"\", 0).Fatalf(\"%d\", 1)", check),
		notebook("Goexit", "8", keep, "defer func() { kept++ }()\nruntime.Goexit()\nkept = 0", check),
		notebook("unlock", "Panic 2:1|7", keep, "new(sync.Mutex).Unlock()", check),
		notebook("recursion through fmt", "Panic 2:2|7", keep, "type T int\nfunc (t T) String() string { return fmt.Sprint(t) }\n_ = fmt.Sprint(T(0))", check),
		notebook("deep but finite", "5000050000", "func sum(n int) int { if n == 0 { return 0 }; return n + sum(n-1) }\nsum(100000)"),
	)
}

func TestAGoroutinesFailureIsReported(t *testing.T) {
	for name, start := range map[string]string{
		"go":                "go fail()",
		"go, compiled":      "go sync.OnceFunc(fail)()",
		"WaitGroup.Go":      "var wg sync.WaitGroup; wg.Go(fail); wg.Wait()",
		"time.AfterFunc":    "time.AfterFunc(0, fail)",
		"context.AfterFunc": "ctx, cancel := context.WithCancel(context.Background()); context.AfterFunc(ctx, fail); cancel()",
	} {
		t.Run(name, func(t *testing.T) {
			s, before := NewSession(nil), goleak.IgnoreCurrent()
			_, stderr := capture(t, func() {
				if _, err := execute(s, 1, "ran := make(chan int)\nfunc fail() { defer close(ran); panic(\"boom\") }\n"+start+"\n<-ran;"); err != nil {
					t.Error(err)
				}
				goleak.VerifyNone(t, before, goleak.IgnoreAnyFunction("io.ReadAll"))
			})
			if !strings.Contains(stderr, "panic: boom") || !strings.Contains(stderr, "In[1]:2 fail") {
				t.Errorf("reported %q", stderr)
			}
		})
	}
}

func TestPanicCarriesItsValueAndStack(t *testing.T) {
	s := NewSession(nil)
	transcript(t, s, "type T struct{}\nfunc (T) Fail() { panic(io.EOF) }")
	p, err := s.Prepare("\nfunc() {\n\tT{}.Fail()\n}()", 5, 10)
	if err != nil {
		t.Fatal(err)
	}
	_, err = p.Run()
	e, _ := errors.AsType[*front.Error](err)
	want := []front.Frame{{Function: "T.Fail", Cell: 1, Line: 2}, {Function: "func literal", Cell: 5, Line: 12}, {Function: "", Cell: 5, Line: 13}}
	if !errors.Is(err, io.EOF) || !slices.Equal(e.Stack, want) || err.Error() != "In[1]:2: panic: EOF" {
		t.Errorf("got %v with the stack %v, want %v", err, e.Stack, want)
	}
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	for range 3 { // a pool takes two collections to empty
		runtime.GC()
	}
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// typicalCell returns the ith cell of a long session, in which cells are edited and run again.
func typicalCell(i int) string {
	return fmt.Sprintf([]string{
		"type P struct{ X, Y int }\nfunc (p P) Sum() int { return p.X + p.Y + %d }",
		"func f(n int) int { return P{n, %d}.Sum() }",
		"xs := make([]int, 1000+%d%%2)\nfor i := range xs[:10] { xs[i] = f(i) }",
		"g := func() int { return len(xs) + %d }\nfmt.Sprint(g(), P{})",
		"func twice[T any](v T) []T { _ = %d; return []T{v, v} }\nlen(twice(g()))",
	}[i%5], i)
}

func TestMemoryStaysFlat(t *testing.T) {
	s, run := NewSession(nil), 0
	after := func(cells int) uint64 {
		for ; run < cells; run++ {
			if _, err := execute(s, run+1, typicalCell(run)); err != nil {
				t.Fatal(err)
			}
		}
		return liveHeap()
	}
	few, many := after(*cells/10), after(*cells)
	t.Logf("%d cells leave %d kB, and %d leave %d kB", *cells/10, few>>10, *cells, many>>10)
	if perCell := (int(many) - int(few)) / (*cells * 9 / 10); perCell > 200 {
		t.Errorf("each cell leaves %d bytes", perCell)
	}
	runtime.KeepAlive(s)
}

var cells = flag.Int("cells", 2000, "how many cells the memory test runs")

func TestOneCollectionFreesARedeclaredVariablesOldValue(t *testing.T) {
	s := NewSession(nil)
	values, err := execute(s, 1, "big := new([1 << 20]byte)\nfunc size(b []byte) int { return len(b) }\nbig")
	if err != nil {
		t.Fatal(err)
	}
	old := weak.Make(values[0].(*[1 << 20]byte))
	transcript(t, s, "size(big[:])", "big := 0")
	if runtime.GC(); old.Value() != nil {
		t.Error("it is still held")
	}
	runtime.KeepAlive(s)
}
