package cell_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/kernel/internal/cell"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/hot"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/native"
)

// hotSession returns a session with a compiler. In it, compiled() reports whether its
// caller is generated code, and soon() asks for an interrupt a moment later.
func hotSession(t testing.TB) *cell.Session {
	if _, err := exec.LookPath("go"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("no Go toolchain")
	}
	s := cell.NewSession(native.Compiler{})
	compiled := func() bool {
		stack := make([]byte, 4096)
		above, _, _ := strings.Cut(string(stack[:runtime.Stack(stack, false)]), "machine.(*Frame).execute")
		return strings.Contains(above, "plugin/unnamed")
	}
	if err := errors.Join(s.Define("compiled", compiled), s.Define("soon", func() { time.AfterFunc(2*time.Millisecond, interrupt.Raise) })); err != nil {
		t.Fatal(err)
	}
	return s
}

// force makes every call and every turn of a loop a tick, for the rest of a test.
func force(t *testing.T, atTick func(chain func() []*hot.Listing)) {
	heat := machine.TickHeat
	t.Cleanup(func() { machine.TickHeat, hot.Force = heat, nil })
	var mu sync.Mutex
	machine.TickHeat, hot.Force = 0, func(chain func() []*hot.Listing) {
		mu.Lock()
		defer mu.Unlock()
		atTick(chain)
	}
}

// emptyPluginCache hides the plugins of earlier runs. Go's own cache keeps the standard library.
func emptyPluginCache(t testing.TB) {
	out, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Skip(err)
	}
	t.Setenv("GOCACHE", strings.TrimSpace(string(out)))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
}

// everything returns what cells print and give, and their errors with all their places.
func everything(t *testing.T, cells []string) string {
	s := hotSession(t)
	stdout, _ := cell.Capture(t, func() {
		for i, code := range cells {
			values, err := cell.Execute(s, i+1, code)
			if e, ok := errors.AsType[*front.Error](err); ok {
				fmt.Println(e.Name, e, e.Stack)
			} else if len(values) > 0 {
				fmt.Println(values...)
			}
		}
	})
	return stdout
}

// shortened leaves out the callers of a pasted program's functions, which would each be built with all of its main.
func shortened(name string, chain []*hot.Listing) []*hot.Listing {
	if strings.HasSuffix(name, ".go") {
		return chain[:1]
	}
	return chain
}

// buildAll runs notebooks in the interpreter, returns what they give, and builds all that they could have switched to.
func buildAll(t *testing.T, notebooks map[string][]string) (interpreted map[string]string) {
	var chains [][]*hot.Listing
	seen := map[*hot.Listing]bool{}
	interpreted = map[string]string{}
	for name, cells := range notebooks {
		force(t, func(chain func() []*hot.Listing) {
			if c := chain(); !seen[c[0]] {
				seen[c[0]], chains = true, append(chains, shortened(name, c))
			}
		})
		interpreted[name] = everything(t, cells)
	}
	if err := hot.Compile(chains...); err != nil {
		t.Fatal(err)
	}
	return interpreted
}

func TestCompiledCodeDoesWhatInterpretedCodeDoes(t *testing.T) {
	const at = "func at(xs []int, i int) int {\n\treturn xs[i]\n}\nfunc twice(xs []int, i int) int {\n\tn := at(xs, i)\n\treturn 2 * n\n}\nxs, sum := make([]int, 5), 0"
	loop := func(body string) []string {
		return []string{at, "for i := range 9 {\n\tsum++\n\t" + body + "\n}", "sum"}
	}
	mustSwitch := map[string][]string{
		"index":                     loop("xs[i]++"),
		"index in an inlined call":  loop("sum += twice(xs, i)"),
		"negative index":            loop("_ = [3]int{}[2-i]"),
		"slice bounds":              loop("_ = xs[i:]"),
		"array bounds":              loop("_ = new([4]int)[:i]"),
		"string bounds":             loop(`_ = "abcd"[i:]`),
		"array from a slice":        loop("_ = [2]int(xs[:5-i])"),
		"division":                  loop("sum +=\n100 / (4 - i)"),
		"shift":                     loop("sum <<= 3 - i"),
		"make":                      loop("_ = make([]int, 4-i)"),
		"nil field":                 loop("p := []*struct{ a, b int }{{}, {}, {}, nil}[i]\nq := &p.b\nsum++\n*q = 1"),
		"nil map":                   loop("[]map[int]int{{}, {}, {}, nil}[i][0] = 1"),
		"nil function":              loop("[]func(){func() {}, func() {}, func() {}, nil}[i]()"),
		"nil interface":             loop("_ = []error{io.EOF, io.EOF, io.EOF, nil}[i].Error()"),
		"panic":                     loop("if i == 6 {\npanic(i)\n}"),
		"library":                   loop("_ = bits.Rem(0, 1, uint(5-i))"),
		"library through a value":   loop(`_ = strings.Repeat("a", 5-i)`),
		"dropped error":             loop(`strconv.Atoi("12345"[min(i, 5):])`),
		"exit":                      loop("if i == 4 {\nos.Exit(2)\n}"),
		"comparator":                loop("sort.Slice(xs, func(a, b int) bool {\nreturn twice(xs, i) < b\n})"),
		"comparator of values":      loop("slices.SortFunc(xs, func(a, b int) int {\nreturn twice(xs, i)\n})"),
		"callback":                  loop("sort.Search(8, func(int) bool {\nreturn twice(xs, i) > 0\n})"),
		"through a deferring frame": loop("func() {\ndefer func() { sum += 10 }()\nfor range 3 {\ntwice(xs, i)\n}\n}()"),
		"recovered":                 loop("func() {\ndefer func() { fmt.Println(recover()) }()\ntwice(xs, i)\n}()"),
		"swallowed by fmt":          {at, "type T int\nfunc (t T) String() string { return fmt.Sprint(at(xs, int(t))) }", "for i := range 8 { fmt.Println(T(i)) }\nxs[9]++"},
		"range over a function":     {at, "for i := range func(yield func(int) bool) { for i := 0; yield(i); i++ {} } {\nsum += twice(xs, i) + 1\n}", "sum"},
		"recursion":                 {"func down(n int) int {\nif n == 0 {\nreturn 1 / n\n}\nreturn down(n-1) + 1\n}", "down(5)", "down(50)"},
		"overflow":                  {"func up(n int) int {\nreturn up(n+1) + 1\n}", "up(0)"},
		"deep but finite":           {"func sum(n int) int { if n == 0 { return 0 }; return n + sum(n-1) }\nsum(100000)"},
		"overflow through fmt":      {"type T int\nfunc (t T) String() string { return fmt.Sprint(t) }\n_ = fmt.Sprint(T(0))"},
		"twins": {
			"a := []int{1, 2, 3}\nless := func(i int) bool { return a[i] > 5 }\nsort.Search(3, less)",
			"b := []int{1, 2, 3}\n\nmore := func(i int) bool { return b[i] > 5 }\nsort.Search(3, more)",
			"sort.Search(4, less)", "sort.Search(4, more)",
		},
	}
	files, _ := filepath.Glob("testdata/programs/*.go")
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		mustSwitch[file] = []string{string(source)}
	}
	var faults []struct {
		Name  string
		Cells []string
	}
	if text, err := os.ReadFile("testdata/cells.json"); err != nil || json.Unmarshal(text, &faults) != nil {
		t.Fatal("cannot read the faults of yaegi", err)
	}
	notebooks := map[string][]string{}
	for name, cells := range mustSwitch {
		notebooks[name] = cells
	}
	for _, fault := range faults {
		notebooks[fault.Name] = fault.Cells
	}

	interpreted := buildAll(t, notebooks)
	for name, cells := range notebooks {
		for _, odds := range []int{1, 4} {
			random, switched := rand.New(rand.NewPCG(1, 2)), false
			force(t, func(chain func() []*hot.Listing) {
				switched = random.IntN(odds) == 0 && hot.Reuse(shortened(name, chain())) || switched
			})
			if got := everything(t, cells); got != interpreted[name] {
				got, want := cell.FirstDifference(got, interpreted[name])
				t.Errorf("%s, switching at one tick in %d:\n got %s\nwant %s", name, odds, got, want)
			}
			if odds == 1 && !switched && mustSwitch[name] != nil {
				t.Errorf("%s was never compiled", name)
			}
		}
	}
}

// eagerly has all code compiled at its first tick, for the rest of a test.
func eagerly(t *testing.T) {
	force(t, func(chain func() []*hot.Listing) {
		if err := hot.Compile(chain()); err != nil {
			t.Error(err)
		}
	})
}

func TestAnInterruptStopsCompiledCodeAndKeepsItsVariables(t *testing.T) {
	eagerly(t)
	s := hotSession(t)
	cell.Transcript(t, s, `var n, m int
var mu sync.Mutex
func start() { if compiled() { soon() } }
func fib(n int) int { if n < 2 { return n }; return fib(n-1) + fib(n-2) }
func spin() { start(); for { n++; m = n } }
func locked() { mu.Lock(); defer func() { for range 3 { runtime.Gosched() }; mu.Unlock() }(); spin() }
func never(i, j int) bool { if n++; n == 1000 { soon() }; m = n; return i^j&1 == 0 }`)
	for _, code := range []string{"for range 2 { start() }\nfor { n++; m = n }", "fib(2); n, m = 1, 1; soon(); fib(90)", "for range 2 { if compiled() { locked() } }", "sort.SliceStable(make([]struct{}, 1<<40), never)"} {
		if got := cell.Transcript(t, s, "n, m = 1, 1", code, "fmt.Sprint(m > 0 && n-m <= 1, mu.TryLock())", "mu.Unlock()"); !strings.HasPrefix(got, "Interrupted") || !strings.HasSuffix(got, "|true true") {
			t.Errorf("%s gives %s", code, got)
		}
	}
}

func TestCompiledCodeSeesRedeclarations(t *testing.T) {
	eagerly(t)
	got := cell.Transcript(t, hotSession(t),
		`type T struct{}
func (T) m() int { return 10 }
func f() int { return 1 }
func g() (int, bool) { return f() + T{}.m(), compiled() }
old := f`,
		"g(); g()", "func f() int { return 2 }", "g(); g()", "func (T) m() int { return 20 }", "g(); g()", "old()",

		// One goroutine never waits, and the other does so between two calls.
		`ask, answer, seen, ready := make(chan int), make(chan int), make(chan int), make(chan bool, 2)
go func() { for i := 0; f() == 2; i++ { if i == 20 { ready <- compiled() } }; seen <- f() }()
go func() { for i := range 3 { if i == 2 { ready <- compiled(); n := f(); <-ask; answer <- 10*n + f() } } }()
fmt.Sprint(<-ready, <-ready)`,
		"func f() int { return 3 }", "ask <- 1\nfmt.Sprint(<-answer, <-seen)")
	if want := "11 true|12 true|22 true|1|true true|23 3"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestCompiledCodeFailsSafelyOnALibrarysGoroutine(t *testing.T) {
	eagerly(t)
	s := hotSession(t)
	_, stderr := cell.Capture(t, func() {
		_, err := cell.Execute(s, 1, `n, done := 2, make(chan int, 9)
f := func() { done <- 1
	n = 8 / n / 4 }
sync.OnceFunc(f)(); sync.OnceFunc(f)(); n = 0
before := runtime.NumGoroutine()
time.AfterFunc(0, f)
<-done; <-done; <-done
for runtime.NumGoroutine() > before { runtime.Gosched() }`)
		if err != nil {
			t.Error(err)
		}
	})
	if !strings.Contains(stderr, "divide by zero") || !strings.Contains(stderr, "In[1]:3 func literal") {
		t.Errorf("reported %q", stderr)
	}
}

func TestAShortLoopThatIsRunAgainAndAgainIsTakenOverAtOnce(t *testing.T) {
	p, err := hotSession(t).Prepare("early := false\nfor i := range 300 { if i == 20 { early = compiled() } }\nearly", 1, 1)
	if err != nil {
		t.Fatal(err)
	}
	for inARow, deadline := 0, time.Now().Add(time.Minute); inARow < 20; inARow++ {
		if values, err := p.Run(); err != nil || time.Now().After(deadline) {
			t.Fatal("it never was", err)
		} else if values[0] == false {
			inARow = 0
		}
	}
}

func TestAHotLoopIsTakenOverUnasked(t *testing.T) {
	const until, bounded = "n := 0\nfor !compiled() { for range 1000 { n++ } }\nn%1000", "was := false\nfor range 400 { for i := 0; i < 1000; i++ {}; was = was || compiled() }\nwas"
	s := hotSession(t)
	if got := cell.Transcript(t, s, until); got != "0" {
		t.Errorf("got %s", got)
	}
	t.Setenv(hot.Variable, " Off")
	eagerly(t)
	if got := cell.Transcript(t, s, bounded); got != "false" {
		t.Errorf("with %s=off, compiled is %s", hot.Variable, got)
	}
	t.Setenv(hot.Variable, "")
	if got := cell.Transcript(t, s, bounded); got != "true" {
		t.Errorf("with %s empty, compiled is %s", hot.Variable, got)
	}
}
