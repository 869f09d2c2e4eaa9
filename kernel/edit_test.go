package kernel

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gpunb/gpunb/kernel/internal/native"
)

// edits is a script whose cells may start with their ids, as in "a| x := 1".
type edits []string

func (e edits) play(n notebook) {
	n.t.Helper()
	for i := 0; i < len(e); i += 2 {
		r := Request{Code: e[i]}
		if len(r.Code) > 2 && r.Code[1:3] == "| " {
			r.ID, r.Code = r.Code[:1], r.Code[3:]
		}
		if got := strings.ReplaceAll(n.request(r), note("Go is still compiling. The first use of a package takes longest."), ""); !matches(got, e[i+1]) {
			n.t.Errorf("In[%d] %s\n--- got:\n%.2000s\n--- want:\n%s", i/2+1, shorten(e[i]), got, e[i+1])
		}
	}
}

func playEdits(t *testing.T, device string, scripts map[string]edits) {
	for name, e := range scripts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e.play(newNotebookOn(t, device))
		})
	}
}

func note(lines ...string) string { return "<display_data Note: " + strings.Join(lines, "\n") + ">" }

func again(what string) string { return "Declared again, to follow this change: " + what + "." }

func made(name, from, cell string) string {
	return name + " was made from the old " + from + ". Run In[" + cell + "] again."
}

func TestAnEditDeclaresDependentsAgain(t *testing.T) {
	playEdits(t, "sim", map[string]edits{
		"constant": {
			"a| const n = 8", "",
			"b| fmt.Print(\"ran\")\nx := n\nfunc size() int { return n }\nfunc other() int { return 1 }", "ran",
			"c| const m = 2 * n\ntype V [m]int", "",
			"d| func (v V) Len() int { return len(v) }\nfunc all[T any]() int { return V{}.Len() + size() }", "",
			"e| func use() int { return all[bool]() }\nuse()", "=> 24",
			"a| const n = 8", "",
			"a| const n = 4 + 4 // the same", "",
			"a| const n = 16", note(again("size (In[2]); m and V (In[3]); V.Len and all (In[4])"), made("x", "n", "2")),
			"fmt.Sprint(size(), use(), x)", note(made("x", "n", "2")) + "=> 16 48 8",
			"a| const n = 1\nuse()", note(again("…")) + "=> 3",
		},
		"its own statements": {
			"a| const n = 8", "", "b| type V [n]int", "",
			"a| const n = 2\nlen(V{})", note("This cell still uses the old V. Run In[3] again.") + note(again("V (In[2])")) + "=> 8",
			"a| const n = 2\nlen(V{})", "=> 2",
			"a| n := 3", note("V no longer compiles…"),
		},
		"struct": {
			"a| type P struct{ X int }", "",
			"b| func (p P) String() string { return fmt.Sprint(\"P\", p.X) }\nfunc mk() P { return P{X: 1} }\nfunc only() P { return P{1} }", "",
			"c| p := mk()\nvar s fmt.Stringer = p\nn := p.X\nfunc get() int { return p.X }", "",
			"a| type P struct{ X, Y int }", note(again("P.String and mk (In[2])"),
				"only no longer compiles, and so keeps the old P (In[2]:3: too few values in struct literal of type main.P). Correct In[2] and run it again.",
				"p and s hold values of the old type P. Run In[3] again.", made("n", "p", "3")),
			"mk()", "=> P1", "n", note(made("n", "p", "3")) + "=> 1",
			"get()", note("p holds a value of the old type P. Run In[3] again.") + "=> 1",
			"c| p := mk()\nvar s fmt.Stringer = p\nn := p.X\nfunc get() int { return p.X }", "",
			"fmt.Sprint(p.Y, get(), s)", "=> 0 1 P1",
			"only().X", note("only no longer compiles…") + "=> 1",
		},
		"values in interfaces": {
			"a| type S struct{}\nfunc (S) String() string { return \"old\" }", "",
			"b| func all() []fmt.Stringer { return []fmt.Stringer{S{}} }", "",
			"c| list, method := all(), S{}.String", "",
			"a| type S struct{ n int }\nfunc (S) String() string { return \"new\" }", note(again("all (In[2])"), "list and method hold values of the old type S. Run In[3] again."),
		},
		"a type that is only repeated": {
			"a| type T int\nvar x = 1\nvar y = 2", "", "b| v := T(1)\nfunc f(t T) T { return t }", "",
			"a| type T int\nvar x = 1\nvar y = 2", "", "f(v)", "=> 1",
		},
		"variable's type": {
			"a| lr := 0.5", "",
			"b| func show() string { return fmt.Sprint(lr) }\nfunc step(x float64) float64 { return x * lr }", "",
			"a| lr := 0.25", "",
			"a| lr := 2\nshow()", note(again("show (In[2])"), "step no longer compiles…") + "=> 2",
			"a| lr := 3.0", note(again("show (In[2])")),
			"step(2)", "=> 6",
			"a| lr := []int{}[0]", "Panic: …",
			"show()", "=> 3",
		},
		"signature": {
			"a| func f() int { return 1 }\ntype T int\nfunc (T) M() int { return 1 }\nfunc k[E any](E) int { return 1 }", "",
			"b| func g() string { return fmt.Sprintf(\"%v %v %v\", f(), T(0).M(), k(0)) }", "",
			"a| func f() int { return 2 }\ntype T int\nfunc (T) M() int { return 2 }\nfunc k[E comparable](E) int { return 2 }", "",
			"a| func f() string { return \"f\" }\ntype T int\nfunc (T) M() int { return 2 }\nfunc k[E any](E) int { return 2 }", note(again("g (In[2])")),
			"a| func f() string { return \"f\" }\ntype T int\nfunc (T) M() string { return \"m\" }\nfunc k[E any](E) int { return 2 }", note(again("g (In[2])")),
			"a| func f() string { return \"f\" }\ntype T int\nfunc (T) M() string { return \"m\" }\nfunc k[E any](E) string { return \"k\" }", note(again("g (In[2])")),
			"g()", "=> f m k",
		},
		"functions in variables": {
			"a| const n = 1\nfunc one() int { return 1 }", "",
			"b| f := func() int { return n }\nfs := []func() int{one}\nvar arr [n]int\nsum := func() int { return n }()", "",
			"a| const n = 1\nfunc one() int { return 1 }", "",
			"a| const n = 2\nfunc one() int { return 11 }", note(
				"arr has a type that still uses the old n. Run In[2] again.",
				"f holds a function that still uses the old n. Run In[2] again.",
				"fs still holds the old one. Run In[2] again.",
				made("sum", "n", "2")),
			"f()", note("f holds a function that still uses the old n. Run In[2] again.") + "=> 1",
			"f = func() int { return n }\nf() + sum", note(made("sum", "n", "2")) + "=> 3",
		},
		"other names keep their meaning": {
			"a| const n = 1", "", "b| const m = 10", "",
			"c| const (x = n; y = 5)\nfunc f() int { return max(n, m) + len(path.Base(\"a\")) + n }", "",
			"d| const m = 20\nconst y = 6\nmax, path := 0, 0", note("f still uses the old m. Run In[3] again."),
			"a| const n = 2", note(again("x and f (In[3])")),
			"fmt.Sprint(f(), x, y)", note("f still uses the old m. Run In[3] again.") + "=> 13 2 6",
		},
		"renamed": {
			"a| func old() int { return 1 }\nv := 1", "",
			"b| func g() int { return old() }", "",
			"a| func fresh() int { return 2 }\nw := 1", note("g uses old, which In[3] no longer declares. Change In[2] and run it again.", "old is left over: …"),
			"g() + v", note("old is left over: In[3] has been edited…", "v is left over…") + "=> 2",
			"a| func old() int { return 3 }\nv := 1\nfresh()", note("fresh is left over: …") + "=> 2",
			"g() + v", "=> 4",
			"a| syntax error", "CompileError: …",
			"g() + v", "=> 4",
		},
		"types that come to depend on each other": {
			"a| type A struct{}", "", "b| type B struct{ a *A }", "",
			"a| type A struct{ b *B }", note(again("B (In[2])"), "A still uses the old B. …"),
		},
		"crash and replay": {
			"a| const n = 8\nfunc gone() {}", "",
			"b| type V [n]int\nfunc size() int { return n }\nfunc zero() V { return V{} }", "",
			"a| const n = 16", note("…"),
			"c| func both() int { return size() + len(zero()) }", "",
			fatal[0], "WorkerDied: …No variables were lost.",
			"both()", "=> 32",
			"gone()", note("gone is left over…"),
			"a| const n = 2", note(again("V, size and zero (In[2]); both (In[4])")),
			"%replay", "…Cells replayed: 7\n",
			"both()", "=> 4",
			"%reset", "",
			"a| const n = 3", "",
			"both()", "CompileError: …",
		},
	})
}

func TestValuesMadeFromWhatHasChanged(t *testing.T) {
	const streams = "b| data := make([]int, n); streams := gpu.NewStreams(chunks)"
	playEdits(t, "sim", map[string]edits{
		"half the work": {
			"a| const n, chunks = 8, 2", "", streams, "",
			"c| func run() { for c := range streams { for i := c*n/chunks; i < (c+1)*n/chunks; i++ { data[i] = 1 } } }", "",
			"a| const n, chunks = 8, 4", note(again("run (In[3])"), made("streams", "chunks", "2")),
			"run(); data", note(made("streams", "chunks", "2")) + "=> [1 1 1 1 0 0 0 0]",
			"run()", note(made("streams", "chunks", "2")),
			streams, "", "run(); data", "=> [1 1 1 1 1 1 1 1]",
			"a| const n, chunks = 8, 1", note("…", made("streams", "chunks", "7")),
			"streams = gpu.NewStreams(chunks); run()", "",
			"d| func setUp() { streams = gpu.NewStreams(chunks) }", "",
			"a| const n, chunks = 8, 2", note("…", made("streams", "chunks", "10")),
			"setUp()", "", "run()", "",
			"a| const n, chunks = 8, 4", note("…", made("streams", "chunks", "13")),
			"a| const n, chunks = 8, 2", note(again("run (In[3]); setUp (In[11])")), "run()", "",
		},
		"a result that is kept": {
			"a| func inner() int { return 1 }", "", "b| func f() int { return inner() }", "", "c| before := f()\nvar all []int", "",
			"all = append(all, f())", "",
			"a| func inner() int {\n\treturn 1 // one\n}", "",
			"a| func inner() int { return 2 }", note(made("before", "inner", "3")),
			"before", note(made("before", "inner", "3")) + "=> 1",
			"a| func inner() int { return 3 }", "", "gain := f() - before", "", "gain", "=> 2", "len(all)", "=> 1",
		},
		"by way of variables": {
			"a| n := 2", "", "b| size := 2 * n", "", "c| var xs []int\nfor i := range size { xs = append(xs, i) }", "",
			"a| n := 2", "", "b| size := 2 * n", "", "len(xs)", "=> 4",
			"a| n := 3", note(made("size", "n", "5"), made("xs", "size", "3")),
			"b| size := 2 * n", "",
			"len(xs)", note(made("xs", "size", "3")) + "=> 4",
			"c| var xs []int\nfor i := range size { xs = append(xs, i) }", "", "size = 0", "", "len(xs)", "=> 6",
		},
		"another cell's constant": {
			"const n = 2", "", "xs := make([]int, n)", "", "const n = 3\nys := make([]int, n)", "",
			"len(xs) + len(ys)", "=> 5",
			"len(xs) == n", note(made("xs", "n", "2")) + "=> false",
			"len(xs) == n", "=> false",
		},
	})
}

func TestEditsDoNotNag(t *testing.T) {
	const gone = " is left over: In[…] has been edited, and has no such declaration now. That works until the kernel restarts."
	playEdits(t, "sim", map[string]edits{
		"scratch": {
			"s| w := 5", "", "s| w + 1", note("w"+gone) + "=> 6", "s| w * 2", "=> 10", "w", "=> 5",
			"u| y := 1", "", "u| z := y + 1", note("y" + gone), "y + z", "=> 3",
			"f| func f() int { return 1 }", "", "f| // func f() int { return 1 }", note("f" + gone),
			"f()", note("f"+gone) + "=> 1", "f()", "=> 1",
		},
		"renamed": {
			"a| func f() int { return 1 }\nv := 1", "", "a| func g() int { return 2 }\nw := 2", note("f is left over: In[2] has been edited, and declares g instead. Use the new name…"),
			"v", note("v is left over: …declares w instead…") + "=> 1", "v", "=> 1",
			"f()", note("f is left over…") + "=> 1", "f()", note("f is left over…") + "=> 1",
		},
		"layout": {
			"t| type V struct{ A int; B string }\nconst n = 1", "", "v := V{A: 1}\nvar a [n]V\nfunc get(v V) int { return v.A }", "",
			"t| // V is a value.\ntype V struct {\n\tA int // a comment\n\n\tB string\n}\nconst n = /* one */ 1", "",
			"get(v) + get(V{A: 2}) + get(a[0])", "=> 3",
			"t| type V struct{ A int `json:\"a\"`; B string }\nconst n = 1", note("…old type V…"),
		},
		"injected parameters": {
			"p| const n = 4\nconst half = n / 2\ntype Row [n]int", "",
			"i| // Parameters\n// Warning: half is worked out from n\nconst n = 8", note("Row still uses the old n. Move what depends on a parameter to a cell after In[2], which sets the parameters."),
			"half", "=> 2",
		},
	})
}

func TestWhatAnotherCellReplacesIsNamed(t *testing.T) {
	const program = "package main\nvar a, b = T{}, 2\nvar c = 3\ntype T struct{}\nfunc (T) M() int { return b }\nfunc main() { a.M() }"
	playEdits(t, "sim", map[string]edits{
		"no ids": {
			"lr := 0.1\nconst n = 4", "",
			"func step(x float64) float64 { return x * lr }\nfunc size() int { return n }", "",
			"lr := 0.1\nconst n = 4", "",
			"lr := 1\nconst n = 8\nfmt.Println(step(10), size())",
			note("step still uses the old lr. Run In[2] again.", "size still uses the old n. Run In[2] again.") + "1 4\n",
			"func twice() int { return 2 * size() }", "",
			"twice()", note("size still uses the old n. Run In[2] again.") + "=> 8",
			"func size() int { return n }", "",
			"twice()", "=> 16",
		},
		"from the top again": {
			"a| x := 1", "", "b| x := \"s\"", "", "c| func f() string { return x }", "",
			"a| x := 1", "", "b| x := \"s\"", "", "c| func f() string { return x }", "", "f()", "=> s",
		},
		"methods": {
			"a| const n = 1", "",
			"b| type T int\nfunc (T) area() int { return n }\nvar s interface{ area() int } = T(0)", "",
			"c| const n = 2", note("T.area still uses the old n. Run In[2] again."),
			"T(3)", "=> 3",
			"s.area()", note("T.area still uses the old n. Run In[2] again.") + "=> 1",
		},
		"its own cell's": {
			"a| const n = 1\nfunc f() int { return n }", "",
			"b| const n = 2", note("f still uses the old n. In[1] declares that too: change or remove it there, and run In[1] again."),
			"a| func f() int { return n }", "", "f()", "=> 2",
		},
		"programs": {
			program, "", "kept := T{}", "", program, "", "kept.M()", "=> 2",
			"const n = 1\nfunc helper() int { return n }\nfunc main() { helper() }", "", "const n = 2\nfunc main() {}", "",
		},
	})
}

func TestEditsReachNativeCells(t *testing.T) {
	if err := native.Available(); err != nil {
		t.Skip(err)
	}
	t.Parallel()
	n := newNotebook(t)
	edits{
		"a| const n = 8\nk := 2", "",
		"b| %%native\nfunc size() int { return n }\nfunc nat() int { return k * size() }\nfunc times[T int | float64](x T) T { return n * x }\n" +
			"func stop() { runtime.Goexit() }\nfunc main() { fmt.Print(\"main\") }\n" +
			"func spin(n int) (s int) {\n" + announce + "for i := range make([]struct{}, n) { s += i * i % 7 }; return }", "main",
		"c| func twice() int { return 2*nat() + times(1) }", "",
		"a| const n = 1\nk := 2", note(again("size, nat and times (In[2])")),
		"twice()", "=> 5",
		"stop()", "Panic: runtime.Goexit…",
		fatal[0], "WorkerDied: …Restored: …nat…twice\nVariables lost: k\nRun %replay…",
		"twice()", "Panic: …k was lost when the worker was replaced…",
		"k = 3", "", "twice()", "=> 7",
	}.play(n)
	// A worker that is replaced after an interrupt hands its values on.
	n.grace.device, n.grace.notice, n.grace.code = time.Millisecond, time.Millisecond, time.Millisecond
	edits{"spin(1 << 50)", "…Values kept: k\nNo variables were lost.", "twice()", "=> 7"}.play(n)
}

func TestEditedKernels(t *testing.T) {
	const (
		launch  = "gpu.Launch(set, gpu.Grid(1, 1), x)\nx.Download()"
		capture = "g| s := gpu.NewStream()\ng := s.Capture(func() { s.Launch(set, gpu.Grid(1, 1), x) })"
		replay  = "s.Replay(g); s.Sync(); x.Download()"
		include = "k| %%cuda\n#include \"v.h\"\n__global__ void set(int *x) { *x = V; }"
	)
	kernel := func(name, value string) string {
		return "k| %%cuda\n__global__ void " + name + "(int *x) { *x = " + value + "; }"
	}
	constant := func(more string) string {
		return "k| %%cuda\n__constant__ int by;\n__global__ void set(int *x) { *x = by + " + more + "; }"
	}
	const unfilled = "The device variable by was filled at In[2]:2, but it has been compiled again since, and so has its first value. Run the cell that filled it, In["
	device := os.Getenv("GPUNB_DEVICE")
	if device == "" {
		device = "sim"
	}
	playEdits(t, device, map[string]edits{
		"graph, alias and new name": {
			kernel("set", "1"), "", "x := gpu.Alloc[int32](1)\nalias := set", "", capture, "",
			kernel("set", "1"), "", replay, "=> [1]",
			kernel("set", "2"), note("alias still runs the old set, which In[6] has replaced. Run In[2] again.", "g still runs the old set, which In[6] has replaced. Run In[3] again."),
			"s.Replay(g); " + replay, note("The graph from In[3]:2 still runs the old set…Run In[3] again.") + "=> [1]",
			"for range 3 { gpu.Launch(alias, gpu.Grid(1, 1), x) }", note("alias still runs the old set, which In[6] has replaced. Run In[2] again."),
			launch, "=> [2]", capture, "", replay, "=> [2]",
			kernel("fill", "3"), note("…set is left over: In[12] has been edited…"),
			launch, note("set is left over: In[12] has been edited…") + "=> [2]",
			replay, note("The graph from In[10]:2 runs the kernel set, which In[12] no longer declares…") + "=> [2]",
		},
		"device variables": {
			constant("0"), "", "x := gpu.Alloc[int32](1)\nfunc fill() { gpu.Copy(set.Symbol(\"by\"), []int32{5}) }\nby := set.Symbol(\"by\")", "", "f| fill()", "",
			constant("1"), note(unfilled + "3], again."), launch, note(unfilled+"3], again.") + "=> [1]",
			"gpu.Copy(by, []int32{7})", note("This device variable belongs to kernels that In[4] has replaced…"),
			"f| fill()", "", launch, "=> [6]",
			constant("1"), "", constant("1"), "", launch, note(unfilled+"7], again.") + "=> [1]",
			constant("1"), "", "f| fill()", "", launch, "=> [6]",
		},
		"a graph's buffer": {
			kernel("set", "1"), "", "x| x := gpu.Alloc[int32](1)", "", capture, "",
			"x| x := gpu.Upload([]int32{5})", note("g still works on the old x, which In[4] has replaced. Run In[3] again."),
			replay, note("The graph from In[3]:2 still works on the old x…Run In[3] again.") + "=> [5]",
			capture, "", replay, "=> [1]",
			"x| x := gpu.Upload([]int32{5})", "", replay, note("The graph from In[6]:2 still works on the old x…") + "=> [5]",
			capture, "",
			"x| x := gpu.Upload([]int32{6})\n" + replay, note("The graph from In[10]:2 still works on the old x…") + "=> [6]",
			capture, "", "y := gpu.Alloc[int32](1)\nx, y = y, x", "", "s.Replay(g); y.Download()", "=> [1]",
			"y = nil", "", "s.Replay(g)", note("…the old y…"), "s.Replay(g)", "",
		},
		"a graph from a helper": {
			kernel("set", "1"), "",
			"x, s := gpu.Alloc[int32](1), gpu.NewStream()\nvar ex struct{ g *gpu.Graph }\nfunc build() { ex.g = s.Capture(func() { s.Launch(set, gpu.Grid(1, 1), x) }) }", "",
			"b| build()", "", kernel("set", "2"), "",
			"s.Replay(ex.g)", note("The graph from In[2]:3 still runs the old set, which In[4] has replaced. Run In[3] again."),
			"b| build()", "", "s.Replay(ex.g); x.Download()", "=> [2]",
		},
		"header": {
			"h| %%writefile v.h\n#define V 1", "Wrote…", include, "", "x := gpu.Alloc[int32](1)", "",
			"h| %%writefile v.h\n#define V 1", "Overwrote v.h (12 bytes)\n",
			"h| %%writefile v.h\n#define V 2", "Overwrote…" + note(again("set (In[2])")),
			launch, "=> [2]",
			"!echo '#define V 3' > v.h", note("set was compiled before v.h changed. Run In[2] again."),
			"1", "=> 1",
			launch, note("set was compiled before v.h changed. Run In[2] again.") + "=> [2]",
			include, "", launch, "=> [3]",
			"h| %%writefile v.h\n#define V oops", "Overwrote…" + note("In[10] no longer compiles: …oops…", "set was compiled before v.h changed. Run In[10] again."),
		},
		"names that hide": {
			kernel("copy", "1"), note("This cell's kernels hide Go's built-in copy from later cells…"),
			kernel("copy", "1"), "",
			"copy([]int{1}, []int{2})", "CompileError: …(the copy of In[2] hides Go's built-in copy: rename it there, and run In[2] again)…",
			kernel("sort", "1"), note("This cell's kernels hide the package sort from later cells…"),
			"copy([]int{1}, []int{2})", "=> 1",
			"sort.Ints(nil)", "CompileError: …(the sort of In[4] hides the package sort: add import \"sort\" here, or rename it there, and run In[4] again)…",
			"import \"sort\"\nsort.Ints(nil)", "",
			"%%cuda\n__device__ int f() { return 1; }", "No __global__ function here. Later %%cuda cells can use: f\n",
			"%%cuda\n// nothing", note("The cell spells out no __global__ function, so it declares nothing."),
		},
		"work outside a capture": {
			kernel("set", "1"), "",
			`x, s, other := gpu.Alloc[int32](1), gpu.NewStream(gpu.NonBlocking), gpu.NewStream(gpu.NonBlocking)
g := s.Capture(func() {
	s.Launch(set, gpu.Grid(1, 1), x)
	for range 2 { gpu.Launch(set, gpu.Grid(1, 1), x) }
	var wg sync.WaitGroup
	wg.Go(func() { other.Launch(set, gpu.Grid(1, 1), x) })
	wg.Wait()
})
g.Len()`, note("In[2]:4: Launch set went to the default stream, which was not being captured, so it ran at once and is not in the graph. Use the captured stream 1, or move the call out of Capture.") + "=> 1",
		},
	})
	t.Run("header changed between cells", func(t *testing.T) {
		n := newNotebookOn(t, device)
		edits{"%%writefile v.h\n#define V 1", "Wrote…", include, "", "x := gpu.Alloc[int32](1)\n" + launch, "=> [1]"}.play(n)
		if err := os.WriteFile(filepath.Join(n.dir, "v.h"), []byte("#define V 2\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		edits{launch, note("set was compiled before v.h changed. Run In[2] again.") + "=> [1]"}.play(n)
	})
}

func TestSilentEnds(t *testing.T) {
	dropped := func(place, call, err string) string {
		return note(place + ": " + call + " returned an error, and the cell went on: " + err + "\nHandle the error, or assign it to _ if it doesn't matter.")
	}
	const program = "var size = flag.Int(\"size\", 8, \"\")\nfunc main() { flag.Parse(); fmt.Println(*size) }"
	const serve = "\nw := httptest.NewRecorder()\nhttp.DefaultServeMux.ServeHTTP(w, httptest.NewRequest(\"GET\", \"/\", nil))\nw.Body.String()"
	playEdits(t, "sim", map[string]edits{
		"dropped errors": {
			"func fail() error { return io.EOF }\nfunc two() (int, error) { return 1, io.EOF }\nfunc inner() { fail() }", "",
			"plot.Line(\"a\", nil, []float64{1, 2, 3}).Save(\"fig.gif\")\nfmt.Print(\"on\")", dropped("In[2]:1", "Save", "…fig.gif…") + "on",
			"for i := range 9 {\n\tif i > 2 { two() }\n}", dropped("In[3]:2", "two", "EOF"),
			"_ = fail()\n_, _ = two()\ninner()\nfmt.Print()\nfail()", "=> EOF",
			"fail();", dropped("In[5]:1", "fail", "EOF"),
			"fail()\n%cd .", dropped("In[6]:1", "fail", "EOF") + "…",
			"gpu.Time(func() {\n\tfail()\n});", dropped("In[7]:2", "fail", "EOF"),
			"%%time\ntwo()", dropped("In[8]:2", "two", "EOF") + "…\n=> 1",
			"%%timeline\nfail()", dropped("In[9]:2", "fail", "EOF") + "=> …",
		},
		"a callback's panic": {
			"s := gpu.NewStream()\ns.Callback(func() { panic(\"oops\") })\ns.Sync()", "GPUError: …panicked: oops\nIt was queued at In[1]:2…",
			"var m map[int]int\ns.Callback(func() { m[0] = 1 })", "GPUError: …nil map…",
			"s.Sync()", "",
		},
		"line endings": {
			"// a comment\rx := 1\r%cd .\r\nx + 1", "…=> 2",
			"// a comment\rpanic(x)\r", "Panic: In[2]:2: …|  panic(x)",
		},
		"exits": {
			"func quit() int { os.Exit(0); return 0 }\nfunc leave() int { runtime.Goexit(); return 0 }\nfunc run(f func()) { f() }", "",
			"check.Equal(quit(), 42)", "Panic: In[1]:1: os.Exit(0) in a function of In[1] stopped this cell…",
			"check.Equal(leave(), 42)", "Panic: In[1]:2: runtime.Goexit in a function of In[1] stopped this cell…",
			"c := make(chan int)\ngo func() { c <- quit() }()\n<-c", "Panic: In[1]:1: os.Exit(0)…",
			"var wg sync.WaitGroup\nwg.Go(func() { check.Equal(leave(), 42) })\nwg.Wait()", "Panic: In[1]:2: runtime.Goexit…",
			"go os.Exit(3)\nselect {}", "Panic: …exit status 3…",
			"wg.Go(func() { leave := runtime.Goexit; leave() })\nwg.Wait()\n1", "=> 1",
			"run(func() { os.Exit(0) })", "",
			"func done() { os.Exit(0) }\nfunc main() { fmt.Print(1); done(); fmt.Print(2) }", "1",
			"func main() { go os.Exit(0); select {} }", "",
		},
		"registries": {
			program, "8\n", program, "8\n",
			"other := flag.String(\"other\", \"a\", \"\")", "", strings.Replace(program, "8", "9", 1), "9\n",
			"flag.Set(\"other\", \"b\")\n*other", "=> b",
			"flag.Bool(\"v\", false, \"\"); flag.Bool(\"v\", false, \"\")", "…Panic: …flag redefined: v…",
			"http.HandleFunc(\"/\", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, 1) })" + serve, "=> 1",
			"http.HandleFunc(\"/\", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, 2) })" + serve, "=> 2",
		},
	})
	n := newNotebook(t)
	for _, code := range []string{"nothing[0]", "fmt.Println(nothing[0])", "x := nothing[0]", "const (a = nothing; b; c)", "len(nothing[1:])", "nothing[0](1)"} {
		if got := n.run(code); strings.Count(got, "undefined: nothing") != 1 {
			t.Errorf("%s gave:\n%s", code, got)
		}
	}
}
