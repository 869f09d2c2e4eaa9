package cudac

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/library"
)

// translate takes the last cell for a %%kernel cell.
func translate(t testing.TB, cells ...string) (*Translation, error) {
	t.Helper()
	scope := front.NewScope(new(library.Loader).Import, library.Paths())
	for i, code := range cells[:len(cells)-1] {
		c, err := scope.Check(code, i+1, 1)
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range c.Commit() {
			scope.Declare(d)
		}
	}
	return Translate(scope, cells[len(cells)-1], len(cells), 1, Options{})
}

const helpers = `n := 3
type node struct { next *node; v int }
type pair struct { in, out []int }
func (p *node) self() *node { return p }
func first(a, b []int) []int { return a }
func apply(f func(int) int) int { return f(1) }
func each(yield func(*int) bool) { v := 1; yield(&v) }
func usesN() int { return n }
func fib(i int) int { if i < 2 { return i }; return fib(i-1) + fib(i-2) }
func fresh() *node { return &node{} }
func own() []int { var a [2]int; return a[:] }
func named() (p *int) { v := 1; p = &v; return }
func count(i int) func() int { return func() int { i++; return i } }
func choose(b bool) func() int { if b { return nil }; return func() int { return 1 } }
func dynamic() []int { return simt.DynamicShared[int]() }`

func inKernel(body string) string { return "func k(t simt.Thread, x, y []int) {\n" + body + "\n}" }

func TestRefusalsNameTheLineAndAWayRound(t *testing.T) {
	for body, want := range map[string]string{
		"m := map[int]int{}; x[0] = m[1]":          "In[2]:2: a kernel has no maps; use an array",
		"var m map[int]int; _, ok := m[1]; _ = ok": "In[2]:2: a kernel has no maps",
		`s := "a"; x[0] = len(s)`:                  "In[2]:2: a kernel has no strings",
		`for range "abc" {}`:                       "In[2]:2: a kernel has no strings",
		"var v any = 1; _ = v":                     "In[2]:2: a kernel has no interfaces",
		"_ = []any{1}":                             "In[2]:2: a kernel has no interfaces",
		"switch any(1).(type) {}":                  "In[2]:2: a kernel has no interfaces",
		"var c chan int; _ = c":                    "In[2]:2: a kernel has no channels",
		"select {}":                                "In[2]:2: a kernel has no channels",
		"go func() {}()":                           "In[2]:2: a kernel cannot start goroutines",
		"defer func() {}()":                        "In[2]:2: a kernel cannot defer",
		"recover()":                                "In[2]:2: a kernel cannot recover",
		"x = append(x, 1)":                         "In[2]:2: a kernel cannot append",
		"x = make([]int, len(y))":                  "In[2]:2: make needs a constant size",
		"x[0] = n":                                 "In[2]:2: a kernel cannot use n, which is a variable of the host's; pass it",
		"x[0] = len(os.Args)":                      "In[2]:2: a kernel cannot use os.Args",
		"x[0] = usesN()":                           "In[1]:8: a kernel cannot use n",
		"x[0] = fib(3)":                            "In[1]:9: fib calls itself",
		"fmt.Println(x[0])":                        "In[2]:2: a kernel cannot call fmt.Println…; print with println",
		"x[0] = rand.IntN(3)":                      "In[2]:2: …simt.NewRand",
		"var m sync.Mutex; _ = &m":                 "In[2]:2: a kernel cannot use the type sync.Mutex",
		"println(x)":                               "In[2]:2: a kernel prints numbers",
		"panic(x)":                                 "In[2]:2: a kernel panics with a constant string",
		"_ = unsafe.Pointer(&x[0])":                "In[2]:2: a kernel cannot use the type unsafe.Pointer",
		"var big [1 << 20]int; x[0] = big[x[1]]":   "In[2]:2: a [1048576]int is more than the 512 KiB",
		"type s []s; var v s; _ = v":               "In[2]:2: …made of itself",
		"f := func() {}; f = func() {}; f()":       "In[2]:2: on a device a function can only be called",
		"var f func(); f()":                        "In[2]:2: on a device a function can only be called",
		"apply(nil)":                               "In[2]:2: on a device a function can only be called",
		"_ = [1]func(){}":                          "In[2]:2: on a device a function can only be called",
		"type f func(f); g := f(func(h f) { h(h) }); g(g)": "In[2]:2: this function may call itself",
		"count(1)()":                            "In[1]:13: the returned function would keep i",
		"choose(true)()":                        "In[1]:14: a device has no heap for a function",
		"fresh()":                               "In[1]:10: this returns a pointer",
		"own()":                                 "In[1]:11: this returns a pointer or a slice, but what it refers to (a) ends",
		"named()":                               "In[1]:12: this returns a pointer",
		"var p *int; { v := 1; p = &v }; _ = p": "In[2]:2: this keeps a pointer…(v)…as far out as p",
		"var p *node; for range 2 { p = &node{next: p} }":     "In[2]:2: this keeps a pointer",
		"var p *node; { var v node; p = v.self() }; _ = p":    "In[2]:2: this keeps a pointer",
		"var p *int; q := &p; { v := 1; *q = &v }":            "In[2]:2: this keeps a pointer",
		"var p [2]*int; for i := 0; i < 2; i++ { p[i] = &i }": "In[2]:2: this keeps a pointer",
		"for i, p := 0, new(0); i < 2; i++ { p = &i; _ = p }": "In[2]:2: this keeps a pointer",
		"var p *int; for v := range each { p = v }; _ = p":    "In[2]:2: this keeps a pointer",
		"var p *int; func() { v := 1; p = &v }(); _ = p":      "In[2]:2: this keeps a pointer",
		"var p *int; l: p = new(1); if *p < 0 { goto l }":     "In[2]:2: this keeps a pointer",
		"s := *simt.Shared[[2]int](); s[0] = 1":               "In[2]:2: the * gives each thread its own copy",
		"v := 1; *simt.Shared[*int]() = &v":                   "In[2]:2: this keeps a pointer…shared memory",
		"var a [2]int; simt.AtomicAdd(&first(a[:], x)[0], 1)": "In[2]:2: an atomic works on a buffer or on shared memory",
		"x = simt.DynamicShared[int](); y = dynamic()":        "In[1]:15: a launch has one piece of dynamic shared memory",
		"simt.Shared[[4096]int]()\nsimt.Shared[[4096]int]()":  "In[2]:3: …64 KiB…48 KiB",
	} {
		refused(t, want, helpers, inKernel(body))
	}
	refused(t, "In[1]:2: a %%kernel cell holds only declarations", "func k(t simt.Thread) {}\nprintln()")
	refused(t, "In[1]:1: a %%kernel cell cannot declare variables", "var n = 1\nfunc k(t simt.Thread) {}")
	refused(t, "In[1]:1: a launch cannot pass rows, a [][]int", "func k(t simt.Thread, rows [][]int) {}")
	refused(t, "In[1]:1: no type that a device can hold", "func k[T ~string](t simt.Thread, x T) {}")
	refused(t, "In[1]:1: k has more than 512 instances", "func k[A, B, C any](t simt.Thread) {}")
	refused(t, "In[1]:1: a kernel cannot append", "func k[T any](t simt.Thread, x []T) { x = append(x, x...) }")
	refused(t, "In[1]:2: g uses a f that has been replaced…run In[1] again", "func f() {}\nfunc g() { f() }", "func f(int) {}", inKernel("g()"))
	doubling := "func f0(p *int) {}"
	for i := range 40 {
		doubling += fmt.Sprintf("\nfunc f%d(p *int) { f%d(p); f%[2]d(p) }", i+1, i)
	}
	refused(t, "In[1]:…: the kernel makes more than 50000 calls", doubling, inKernel("f40(&x[0])"))
}

func refused(t *testing.T, want string, cells ...string) {
	t.Helper()
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*")
	if _, err := translate(t, cells...); err == nil || !regexp.MustCompile(pattern).MatchString(err.Error()) {
		t.Errorf("%s\n got %v\nwant %s", cells[len(cells)-1], err, want)
	}
}

func TestBuffersThatAreOnlyReadAreConst(t *testing.T) {
	for body, written := range map[string]string{
		"_ = x[0] + y[0]":                 "",
		"x[0] = y[0]":                     "x",
		"y[1:][0]++":                      "y",
		"first(x, y)[0] = first(y, x)[0]": "x",
		"p := pair{in: x, out: y}; p.out[0] = p.in[0]":       "y",
		"var p pair; p.in, p.out = y, x; p.out[0] = p.in[0]": "x",
		"p := pair{x, y}; q := &p.in; *q = y; p.in[0] = 1":   "xy",
		"s := x; for range 2 { s[0] = 1; s = y }":            "xy",
		"copy(y, x)":                  "y",
		"clear(x)":                    "x",
		"simt.AtomicAdd(&y[x[0]], 1)": "y",
		"apply(func(i int) int { y[i] = x[i]; return 0 })":       "y",
		"a := (*[2]int)(x); b := [2]int(y); a[0], b[0] = 1, 2":   "x",
		"for _, s := range [][]int{y} { for s[0] = range x {} }": "y",
		"*simt.Shared[[]int]() = x; y[0] = 1":                    "y",
	} {
		got, err := translate(t, helpers, inKernel(body))
		if err != nil {
			t.Errorf("%s: %v", body, err)
			continue
		}
		for _, name := range []string{"x", "y"} {
			if strings.Contains(got.Program.Units[0], "const int64 *"+name) == strings.Contains(written, name) {
				t.Errorf("%s: want only %q written, in\n%s", body, written, got.Program.Units[0])
			}
		}
	}
}

func TestLoopsWhoseChecksAreHoisted(t *testing.T) {
	for body, unchecked := range map[string]int{
		"for k := range len(y) { x[3*k+1] += y[len(y)-k] }":                           2,
		"for i := t.Global.X; i < len(x); i += t.GridDim.X { x[y[i]]++ }":             1,
		"for k := int32(9); k >= 0; k -= 2 { j := int(k) * 4; x[j] = 0 }":             1,
		"m := matrix{x, len(y)}; for k := range 9 { m.set(k, 0, m.at(0, k)) }":        2,
		"m := matrix{x, len(y)}; for k := range 9 { m.set(k, k*k, m.at(y[k]*0, k)) }": 1,
		"for k := range 9 { x[k*k] = 0 }":                                             0,
		"for k := range 9 { x[k] = 0; x = y }":                                        0,
		"for k := range 9 { x[k] = 0; k++ }":                                          0,
		"for k := range 9 { x[k] = 0; t.Sync() }":                                     0,
		"for k, v := range [2]int{} { x[v+k] = 0 }":                                   0,
		"j := 0; p := &j; for k := range 9 { x[j+k] = 0; *p = k }":                    0,
		"for k := range 9 { x[int(int8(k)+100)+1] = 0 }":                              0,
		"d := len(y); for k := range 9 { if d > 0 { x[k+len(x)/d] = 0 } }":            0,
	} {
		got, err := translate(t, `type matrix struct { x []int; width int }
func (m matrix) at(row, col int) int { i := row*m.width + col; return m.x[i] }
func (m matrix) set(row, col, v int) { m.x[row*m.width+col] = v }`, inKernel(body))
		if err != nil {
			t.Errorf("%s: %v", body, err)
		} else if c := got.Program.Units[0]; len(regexp.MustCompile(`[xy]\.data\[`).FindAllString(c, -1)) != unchecked {
			t.Errorf("%s: want %d unchecked indexes, in\n%s", body, unchecked, c)
		}
	}
}

func TestLoopsOverAThreadsOwnArrayAreUnrolled(t *testing.T) {
	for body, loops := range map[string]int{
		"var a [8][8]int; for i := range a { for j := 7; j >= 0; j-- { a[i][j]++ } }": 2,
		"var a [8]int; for _, v := range a { x[0] += v }":                             1,
		"var a [8]int; for i := range len(x) & 7 { t.Sync(); a[i]++ }":                0,
		"var a [999]int; for i := range a { a[i]++ }":                                 0,
		"for i := range 8 { simt.Shared[[8]int]()[i]++ }":                             0,
	} {
		got, err := translate(t, inKernel(body))
		if err != nil {
			t.Errorf("%s: %v", body, err)
		} else if c := got.Program.Units[0]; strings.Count(c, "#pragma unroll\n") != loops {
			t.Errorf("%s: want %d unrolled loops, in\n%s", body, loops, c)
		}
	}
}

func TestTheHostGetsAllButTheKernels(t *testing.T) {
	got, err := translate(t, "const a, b = 1, 2\nfunc f() int { return b }\nfunc g() {}", `type T int
func k(t simt.Thread, x []T) { x[a] = T(f()); row(t, [][]T{x}) }
func row(t simt.Thread, rows [][]T) {}
func viaKernel(t simt.Thread) int { k(t, nil); return 0 }
func reference() { g() }`)
	if err != nil {
		t.Fatal(err)
	}
	if host, want := strings.Join(strings.Fields(got.Host), " "), "type T int func row(t simt.Thread, rows [][]T) {} func reference() { g() }"; host != want {
		t.Errorf("got %s\nwant %s", host, want)
	}
	if summary := fmt.Sprint(len(got.Program.Kernels), got.Uses); summary != "1 [a f]" {
		t.Errorf("kernels and uses: %s", summary)
	}
}

func TestEveryPredeclaredNumberIsATypeArgument(t *testing.T) {
	got, err := translate(t, "func k[T any](t simt.Thread, x []T) {}")
	if err != nil {
		t.Fatal(err)
	}
	if n := len(got.Program.Kernels[0].Instances); n != 11+2+2+1 {
		t.Errorf("%d instances, for the integers, floats, complex numbers and bool", n)
	}
}

func TestSafeNamesAreDistinct(t *testing.T) {
	seen := map[string]string{}
	for name := range strings.FieldsSeq("new new_ new__ _new u_5f_new _ __ a_b a__b é u_e9_ u_e9 NULL NULL_ union u_75_nion") {
		c := safe(name)
		if seen[c] != "" || !regexp.MustCompile(`^[A-Za-z]\w*$`).MatchString(c) || c == "new" || c == "NULL" {
			t.Errorf("%s becomes %s, as %q does", name, c, seen[c])
		}
		seen[c] = name
	}
}

// Whatever Go accepts is translated or refused, with no panic.
func FuzzTranslate(f *testing.F) {
	f.Add("l: for i, v := range x { switch { case v > 0: continue l; default: y[i] <<= v } }")
	f.Add("for p := range each { x[apply(func(i int) int { return *p + i })]++ }")
	f.Add("v := node{v: len(first(x[1:], y))}; println(v.self().v, min(1.5, 2), 2i)")
	f.Fuzz(func(t *testing.T, body string) {
		if got, err := translate(t, helpers, inKernel(body)); err == nil && strings.ContainsAny(got.Program.Units[0], "\x00\x01") {
			t.Errorf("marks are left in\n%s", got.Program.Units[0])
		}
	})
}
