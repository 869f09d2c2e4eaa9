package native

import (
	"errors"
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/kernel/internal/cell"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/show"
)

var network = flag.Bool("network", false, "also run the tests that download modules")

// notebook runs cells, of which those that start with %%native are compiled.
type notebook struct {
	*cell.Session
	count int
}

func newNotebook(t testing.TB) *notebook {
	needToolchain(t)
	return &notebook{Session: cell.NewSession(Compiler{})}
}

func (nb *notebook) run(code string) (string, error) {
	nb.count++
	if body, ok := strings.CutPrefix(code, "%%native\n"); ok {
		return "", Cell(nb.Session, body, nb.count, 2)
	}
	p, err := nb.Prepare(code, nb.count, 1)
	if err != nil {
		return "", err
	}
	values, err := p.Run()
	return show.Text(values...), err
}

// expect runs pairs of a cell and its result.
func (nb *notebook) expect(t testing.TB, pairs ...string) {
	t.Helper()
	for ; len(pairs) > 0; pairs = pairs[2:] {
		if got, err := nb.run(pairs[0]); err != nil {
			t.Fatalf("%s\nfailed: %v", pairs[0], err)
		} else if got != pairs[1] {
			t.Errorf("%s\ngot  %s\nwant %s", pairs[0], got, pairs[1])
		}
	}
}

func TestLaterCellsUseWhatItDeclares(t *testing.T) {
	nb := newNotebook(t)
	nb.expect(t,
		"%%native\n\uFEFFpackage fast\r\n"+`
import "os"

const Side = 1 << 2
var calls int

// fill sets every element.
func fill(xs []float32, v float32) { unused := 1; calls++; for i := range xs { xs[i] = v } }

type vec struct{ x, y float64 }
func (v vec) norm() float64 { return math.Hypot(v.x, v.y) }
func (v *vec) Scale(k float64) { v.x *= k; v.y *= k }
func (v vec) String() string { return fmt.Sprintf("<%g %g>", v.x, v.y) }

type oom struct{ Bytes int }
func (e *oom) Error() string { return "oom" }
func fail() error { return fmt.Errorf("alloc: %w", &oom{7}) }

func apply(f func(int) int, xs ...int) (sum int) { for _, x := range xs { sum += f(x) }; return }
func evens(n int) iter.Seq[uint8] { return func(yield func(uint8) bool) { for i := 0; i < n && yield(uint8(i)); i += 2 {} } }
func at(xs []int, i int) int {
	return xs[i]
}
`, "",
		"xs := make([]float32, Side); fill(xs[1:], 2); xs", "[0 2 2 2]",
		"calls++; fill(nil, 0); calls", "3",
		"v := vec{3, 4}; v.Scale(2); fmt.Sprintf(`%v %T %v %v`, []vec{v}, v, v.norm(), v.x)", "[<6 8>] main.vec 10 6",
		"var e *oom; errors.As(fail(), &e) && e.Bytes == 7", "true",
		"apply(func(x int) int { return x * x }, 1, 2, 3)", "14",
		"slices.Collect(evens(5))", "[0 2 4]",
		"type normed interface{ norm() float64 }; normed(v).norm()", "10",
		"_, ok := any(v).(normed); ok", "true",
		"%%native\ntype vec struct{ x, y float64 }\nfunc (v vec) norm() float64 { return -1 }\nfunc (v *vec) String() string { return `new` }", "",
		"_, same := any(v).(vec); fmt.Sprint(same, normed(vec{}).norm(), normed(v).norm(), &vec{}, &v)", "false -1 10 new <6 8>",
	)
	if got := nb.Doc("fill"); got != "fill sets every element.\n" {
		t.Errorf("doc: %q", got)
	}
	_, err := nb.run("at(nil, 1)")
	if e, ok := errors.AsType[*front.Error](err); !ok || e.Name != front.Panic || e.Cell != 1 || e.Line != 24 {
		t.Errorf("a panic gave %#v", err)
	}
}

func TestItUsesWhatEarlierCellsDeclared(t *testing.T) {
	nb := newNotebook(t)
	const code = "%%native\n" + `
var gain = base * 2
var first = ps[0].Mass
func step(ps []P) string {
	for i := range ps { ps[i].push(force(ps[i].Mass) * third * gain) }
	steps++
	return fmt.Sprint(ps[0], str.ToUpper("!"))
}
func area(shapes ...Shape) (sum float64) { for _, s := range shapes { sum += s.Area() }; return sum }
`
	nb.expect(t, `
import str "strings"
const third = 1.0 / 3
type Kg float64
type P struct{ Mass Kg; speed float64 }
func (p *P) push(by float64) { p.speed += by }
func (p P) String() string { return fmt.Sprint("at ", p.speed) }
func (p P) Area() float64 { return float64(p.Mass) }
type Shape interface{ Area() float64 }
func force(m Kg) float64 { return float64(m) }
ps, steps, base, gain := []P{{Mass: 3}}, 0, 1.0, 0.0
func currentGain() float64 { return gain }
`, "",
		code, "",
		"step(ps)", "at 2!",
		"func force(Kg) float64 { return 30 }", "",
		"fmt.Sprint(step(ps), steps, ps[0].speed, first+1, currentGain(), area(ps[0], &ps[0]))", "at 22!2 22 4 2 6",
		"base = 5", "",
		code, "", // runs its initialisers again
		"currentGain()", "10",
	)
}

func TestItReadsNamesAsOtherCellsDo(t *testing.T) {
	newNotebook(t).expect(t,
		"import . \"strings\"\ntype pair struct{ a, b int }\nn := 1\nfunc get() int { return n }", "",
		`n := "another type"`, "",
		"%%native\nvar n = pair{2, 3}.b\nimport . \"math\"\nfunc loud() string { return Repeat(`a`, int(Sqrt(4))) }", "",
		"fmt.Sprint(get(), n, loud())", "3 3aa",
	)
}

func TestGenericsAreCompiledForNumbers(t *testing.T) {
	newNotebook(t).expect(t, "%%native\n"+`
type Number interface{ ~int | ~float32 }
var calls int

// compiled reports whether its caller is compiled code.
func compiled() bool { _, file, _, _ := runtime.Caller(1); return strings.HasSuffix(file, "native-cell") }

func sum[S ~[]E, E Number](xs S, more ...E) (total E, native bool) {
	calls++
	for _, x := range append(more, xs...) { total += x }
	return total, compiled()
}
func zero[T any](xs []T) { clear(xs) }

type (
	Stack[T any] struct{ xs []T }
	Meters float32
)
func (s *Stack[T]) Push(v T) { s.xs = append(s.xs, v) }
func ones() *Stack[int] { return &Stack[int]{[]int{1}} }
`, "",
		"sum([]float32{1, 2}, 0.5)", "3.5 true",
		"sum([]int{4})", "4 true",
		"sum([]Meters{1, 2})", "3 false",
		"xs := []uint8{1}; zero(xs); fmt.Sprint(xs, calls)", "[0] 3",
		"s := ones(); s.Push(2); s", "&{xs:[1 2]}",
	)
}

func TestInterruptStopsLongLoops(t *testing.T) {
	nb := newNotebook(t)
	nb.expect(t, "%%native\n"+`
func spin(begun func()) { begun(); for {} }
func nested(begun func()) (n int) { begun(); for i := 0; i < 1<<60; i++ { for range 10 { n++ } }; return }
func counted(begun func(), n int) (sum int) { begun(); for i := 0; i < n; i++ { sum += i }; return }
func ranged(begun func()) (sum int) { begun(); for i := range 1 << 60 { sum += i }; return }
func stepped(begun func()) (sum uint64) { begun(); for i := uint64(1 << 60); i > 0; i -= 2 { sum += i }; return }
func slow(n int) int { for range 999 { n = n*n + 1 }; return n }
func calling(begun func()) (n int) { begun(); for range make([]struct{}, 1<<60) { n = slow(n) }; return }
`, "")
	if err := nb.Define("interrupt", interrupt.Raise); err != nil {
		t.Fatal(err)
	}
	for _, code := range []string{"spin(interrupt)", "nested(interrupt)", "counted(interrupt, 1<<60)", "ranged(interrupt)", "stepped(interrupt)", "calling(interrupt)"} {
		end := interrupt.Begin()
		_, err := nb.run(code)
		end()
		if e, ok := errors.AsType[*front.Error](err); !ok || e.Name != front.Interrupted || !strings.HasPrefix(code, e.Stack[0].Function) {
			t.Errorf("%s gave %v", code, err)
		}
	}
}

func TestLoopsInStripsCountAsBefore(t *testing.T) {
	const declarations = `
var limit = 9000
func counts(a, n int) (r []int) {
	s := 0
	var kept []func() int
	note := func() { r = append(r, s); s = 0 }
	for i := a; i < n; i++ { s += i % 7; if i == a+4096 { kept = append(kept, func() int { return i }) } }; note()
	for i := range n - a { i := i * 2; s += i }; note()
	for i := range n - a { i += 5; s += i }; note()
	for range 10000 { s++ }; note()
	for i := 3; i < 1e4; i++ { if i%2 == 0 { continue }; s++; if i > 5000 { break } }; note()
	for i := 0; i < 9000; i++ { i += i % 3; s++ }; note()
	m := 9000
	for i := 0; i < m; i++ { m--; s++ }; note()
	for i := 0; i < limit; i++ { limit--; s++ }; note()
again:
	for i := 0; i < 5000; i++ { switch { case i%2 == 0: continue again; case i > 4500: break again }; s++ }; note()
	for _, f := range kept { r = append(r, f()) }
	return r
}`
	const calls = "fmt.Sprint(counts(0, 0), counts(5, 2), counts(-4096, 4097), counts(math.MaxInt-5000, math.MaxInt), counts(math.MinInt, math.MinInt+4096))"
	interpreted := newNotebook(t)
	interpreted.expect(t, declarations, "")
	want, err := interpreted.run(calls)
	if err != nil {
		t.Fatal(err)
	}
	newNotebook(t).expect(t, "%%native\n"+declarations, "", calls, want)
}

func TestUnnamedTypesInInterfaces(t *testing.T) {
	nb := newNotebook(t)
	nb.expect(t,
		"common, rare := [][]uint16{{1}}, [][5]int16{{2}}; _, _ = any(common), any(rare)", "",
		"%%native\nfunc kind(v any) int { switch v.(type) { case [][]uint16: return 1; case [][7]int16: return 2 }; return 0 }", "",
		"fmt.Sprint(kind(common), kind([][7]int16{}), kind(rare))", "1 2 0",
	)
	_, err := nb.run("%%native\nfunc isRare(v any) bool { _, ok := v.([][5]int16); return ok }")
	if e, ok := errors.AsType[*front.Error](err); !ok || e.Name != front.Unsupported || e.Line != 2 {
		t.Errorf("got %v", err)
	}
}

func TestItSharesBuffersWithCells(t *testing.T) {
	t.Setenv("GPUNB_DEVICE", "sim")
	newNotebook(t).expect(t,
		"type Pair struct{ A, B int32 }\nhost := gpu.Pinned[Pair](2); dev := gpu.Alloc[Pair](2); s := gpu.NewStream()", "",
		"%%native\n"+`
func send(dst *gpu.Buffer[Pair], src []Pair) { src[1] = Pair{1, 2}; s.CopyAsync(dst, src); s.Sync() }
func ramp(n int) *gpu.Buffer[float32] { xs := make([]float32, n); gpu.Iota(xs); return gpu.Upload(xs) }
func pairs() *gpu.Buffer[Pair] { return gpu.Upload([]Pair{{5, 6}}) }
`, "",
		"send(dev, host); fmt.Sprint(dev.Download(), host, ramp(3).Download(), pairs().Download())", "[{0 0} {1 2}] [{0 0} {1 2}] [0 1 2] [{5 6}]",
	)
}

func TestThirdPartyModules(t *testing.T) {
	newNotebook(t).expect(t,
		"%%native\nimport \"github.com/google/uuid\"\nfunc named(s string) uuid.UUID { return uuid.NewSHA1(uuid.NameSpaceDNS, []byte(s)) }", "",
		`named("a").Version()`, "VERSION_5",
		`uuid.MustParse(named("a").String()) == named("a")`, "true",
	)
}

func TestGonum(t *testing.T) {
	if !*network {
		t.Skip("needs -network")
	}
	newNotebook(t).expect(t,
		"%%native\n"+`//gpunb:require gonum.org/v1/gonum@v0.17.0
import "gonum.org/v1/gonum/mat"
func square(n int, xs []float64) *mat.Dense { var c mat.Dense; a := mat.NewDense(n, n, xs); c.Mul(a, a); return &c }`, "",
		"m := square(2, []float64{1, 2, 3, 4}); m.RawMatrix().Data", "[7 10 15 22]",
		"math.Round(mat.Det(m))", "4",
		"import \"gonum.org/v1/gonum/stat\"\nstat.Mean(m.RawRowView(0), nil)", "8.5",
	)
}

func TestErrorsNameTheLineAndChangeNothing(t *testing.T) {
	nb := newNotebook(t)
	nb.expect(t, "type P struct{ A int }\ntype E int\nfunc (E) Error() string { return \"\" }\nfunc id[T any](v T) T { return v }\nfunc f() int { return 1 }", "")
	for _, c := range []struct {
		code, name string
		line       int
		message    string
	}{
		{"\nfunc g() { missing() }", front.CompileError, 4, "undefined: missing"},
		{"func g( {", front.CompileError, 3, "never closed"},
		{"x := 1", front.CompileError, 3, "only declarations"},
		{"func bodiless()", front.CompileError, 3, "missing function body"},
		{"func g() { var big [1 << 60]int; _ = big }", front.CompileError, 3, "larger than address space"},
		{"var bad = []int{}[f()]", front.Panic, 3, "index out of range"},
		{"func (P) M() {}", front.Unsupported, 3, "declare P in this cell"},
		{"type Q = P; func (*Q) M() {}", front.Unsupported, 3, "declare P in this cell"},
		{"var n = id(1)", front.Unsupported, 3, "generic id"},
		{"func g() error { return E(1) }", front.Unsupported, 3, "type E in an interface"},
		{"func g(v any) { _ = v.([]P) }", front.Unsupported, 3, "type P in an interface"},
		{"var all = []any{1, &P{}}", front.Unsupported, 3, "type P in an interface"},
		{"func g(v any) bool { return v == P{} }", front.Unsupported, 3, "type P in an interface"},
		{`var err = fmt.Errorf("%w", E(1))`, front.Unsupported, 3, "type E in an interface"},
	} {
		_, err := nb.run("%%native\nfunc f() int { return 2 }\n" + c.code)
		if e, ok := errors.AsType[*front.Error](err); !ok || e.Name != c.name || e.Cell != nb.count || e.Line != c.line || !strings.Contains(e.Message, c.message) {
			t.Errorf("%s\ngave %#v", c.code, err)
		}
	}
	for code, want := range map[string]string{
		`import "C"`:                               "cgo",
		`import "no/such"`:                         "there is no package",
		`import "-tool.exec"`:                      "leading dash",
		"//gpunb:require -x@v1":                    "not a module",
		`import "github.com/gpunb/gpunb/gpu/hook"`: "cannot import",
	} {
		if _, err := nb.run("%%native\n" + code); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", code, err)
		}
	}
	nb.expect(t, "f()", "1")
}

func TestUnchangedCellIsNotBuiltAgain(t *testing.T) {
	const code = "%%native\nfunc seven() int { return 7 }"
	newNotebook(t).expect(t, code, "")
	command := shared.command
	defer func() { shared.command = command }()
	shared.command = filepath.Join(t.TempDir(), "no-go")
	nb := newNotebook(t)
	nb.expect(t, "1", "1", code, "", "seven()", "7")
	if _, err := nb.run(code + "\n// changed"); err == nil {
		t.Error("a changed cell came from the cache")
	}
}

func TestMissingToolchainIsNamed(t *testing.T) {
	saved := shared.workspace
	defer func() { shared.workspace = saved }()
	shared.workspace = nil
	t.Setenv("PATH", t.TempDir())
	nb := &notebook{Session: cell.NewSession(Compiler{})}
	for _, code := range []string{"%%native\nfunc f() {}", `import "github.com/google/uuid"`, "var n sql.Null[int8]; n"} {
		_, err := nb.run(code)
		if e, ok := errors.AsType[*front.Error](err); !ok || e.Name != front.Unsupported || !strings.Contains(e.Message, "no Go toolchain on the PATH") {
			t.Errorf("%s gave %v", code, err)
		}
	}
}
