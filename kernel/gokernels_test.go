package kernel

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu/simt"
)

// testDevice is the simulator, unless the tests are asked to use a card.
func testDevice() string { return cmp.Or(os.Getenv("GPUNB_DEVICE"), "sim") }

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestGoKernelsPrintWhatGoPrints(t *testing.T) {
	t.Parallel()
	source, want := readFile(t, "testdata/language.txt"), readFile(t, "testdata/language.out")
	n := newNotebookOn(t, testDevice())
	n.expect(source, "")
	n.expect("%%kernel\nfunc k(t simt.Thread, z int) { all(z) }", "")
	n.expect("gpu.Launch(k, gpu.Grid(1, 1), 0); gpu.Sync()", want)

	if _, err := exec.LookPath("go"); err != nil {
		return // as on a card's machine; the stored lines stand for the compiler there
	}
	file := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(file, []byte("package main\nimport (\"math\"; \"math/bits\")\nfunc main() { all(0) }\n"+source), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("go", "run", file)
	cmd.Env = append(os.Environ(), "GOAMD64=v1")
	if got, err := cmd.CombinedOutput(); err != nil || string(got) != want {
		t.Errorf("go run: %v\n%s", err, got)
	}
}

func TestGoKernelPanicsCostNothing(t *testing.T) {
	t.Parallel()
	cases := [][2]string{
		{"x[n] = 0", "runtime error: index out of range [4] with length 4"},
		{"x[-n] = 0", "runtime error: index out of range [-4]"},
		{"x[uint(-n)] = 0", "runtime error: index out of range [18446744073709551612] with length 4"},
		{"for k := range n { x[0] += x[2*k] * 0 }", "runtime error: index out of range [4] with length 4"},
		{"x = x[:n+1]", "runtime error: slice bounds out of range [:5] with capacity 4"},
		{"x = x[n:2]", "runtime error: slice bounds out of range [4:2]"},
		{"x = x[-n:2:2]", "runtime error: slice bounds out of range [-4::]"},
		{"var a [2]int; _ = a[:n]", "runtime error: slice bounds out of range [:4] with length 2"},
		{"_ = [5]int(x)", "runtime error: cannot convert slice with length 4 to array or pointer to array with length 5"},
		{"var p *[2]int; x[0] = p[1]", "runtime error: invalid memory address or nil pointer dereference"},
		{"x[0] /= n - 4", "runtime error: integer divide by zero"},
		{"x[0] <<= -n", "runtime error: negative shift amount"},
		{`panic("100% \"wrong\"")`, `100% "wrong"`},
		{"panic(float32(n) / 10)", "0.4"},
	}
	code := "%%kernel\nfunc k(t simt.Thread, x []int, n, which int) {\nif t.Global.X != 70 { return }\nswitch which {\n"
	for i, c := range cases {
		code += fmt.Sprintf("case %d: %s\n", i, c[0])
	}
	n := newNotebookOn(t, testDevice())
	n.expect("func at(x []int, i int) int {\nreturn x[0] +\nx[i] }", "")
	n.expect(code+"default: for k := range n { x[0] += 0 * at(x, k+1) }\n}\n}\nfunc all(t simt.Thread, x []int) { x[t.Global.X] = 1; t.Sync() }", "")
	n.expect("x := gpu.Upload([]int{1, 2, 3, 4}); s := gpu.NewStream()", "")
	for i, c := range cases {
		n.expect(fmt.Sprintf("s.Launch(k, gpu.Grid(3, 64), x, 4, %d); s.Sync()", i),
			fmt.Sprintf("GPUError: …kernel k at In[2]:%d, block (1,0,0), thread (6,0,0): panic: %s. Launched at In[%d]:1…", i+5, c[1], i+4))
	}
	script{
		"gpu.Launch(k, gpu.Grid(3, 64), x, 4, -1); x.Download()", "GPUError: …kernel k at In[1]:3, …In[1]:3  |  x[i] }…",
		"s.Replay(s.Capture(func() { s.Launch(k, gpu.Grid(3, 64), x, 4, 0) })); s.Record().Sync()", "GPUError: … at In[2]:5, block (1,0,0)…",
		"gpu.Launch(all, gpu.Grid(1<<16, 256), nil); gpu.Sync()", "GPUError: …kernel all at …with length 0…",
		"gpu.Sync(); x.Download()", "=> [1 2 3 4]",
	}.play(n)
}

func TestGoKernelsCooperate(t *testing.T) {
	t.Parallel()
	r := simt.NewRand(7, 3)
	script{
		`type particle struct { alive bool; _ [3]byte; pos [2]float32; id int }
func draw(r *simt.Rand) [4]float64 { return [4]float64{float64(r.Float32()), r.Float64(), float64(r.IntN(1000)), math.Round(1e3 * r.NormFloat64())} }`, "",
		`%%kernel
func blockSum[T simt.Word](t simt.Thread, v T) T {
	for d := simt.WarpSize / 2; d > 0; d /= 2 { v += simt.ShuffleDown(v, d) }
	parts := simt.DynamicShared[T]()
	if t.Lane() == 0 { parts[t.Warp()] = v }
	t.Sync()
	v = 0
	for _, part := range parts { v += part }
	return v
}
func sum[T int | float32](t simt.Thread, total *T, x []T) {
	if v := blockSum(t, x[t.Global.X]); t.Index.X == 0 { simt.AtomicAdd(total, v) }
}
func warp(t simt.Thread, out []int, ends []float32) {
	lane := t.Lane()
	got := [...]int{simt.Shuffle(lane, 33), int(simt.ShuffleUp(int8(-lane), 2)), int(simt.ShuffleXor(float64(lane), 1)), int(simt.Ballot(lane%8 == 1))}
	if simt.Any(lane == 9) && !simt.All(lane > 0) && lane == 5 { copy(out, got[:]) }
	simt.AtomicMin(&out[4], lane-9); simt.AtomicXor(&out[5], 1<<lane); simt.AtomicSub(&out[6], 2); simt.AtomicCAS(&out[7], 0, 8)
	simt.AtomicMin(&ends[0], float32(lane)-9.5); simt.AtomicMax(&ends[1], -1-float32(lane)); simt.AtomicMax(&ends[2], 0/float32(lane))
}
func move(t simt.Thread, ps []particle, by particle, draws *[4]float64) {
	p := &ps[t.Global.X]
	p.alive, p.pos[1], p.id = by.alive, p.pos[1]+by.pos[1], len(ps)
	if r := simt.NewRand(7, t.Global.X); t.Global.X == 3 { *draws = draw(&r) }
}`, "",
		`xs := make([]float32, 256); gpu.Iota(xs); x, total := gpu.Upload(xs), gpu.Upload([]float32{0})
gpu.Launch(sum, gpu.Grid(2, 128).Shared(16), total, x); total.Download()`, "=> [32640]",
		`gpu.Launch(sum.Of("int"), gpu.Grid(1, 32).Shared(8), total, x)`, "GPUError: …argument 1 (total *int) holds float32…",
		`sum.Of("float")`, "GPUError: …there is no sum[float]; there are sum[float32], sum[int]…",
		"gpu.Launch(sum, gpu.Grid(1, 32), total, x); gpu.Sync()", noted + "sum[float32] calls simt.DynamicShared, and this launch gives it no memory…with length 0…",
		"gpu.Launch(sum, gpu.Grid(1, 32), nil, nil)", "GPUError: …the arguments' types don't choose an instance of sum(total *T, x []T)…",
		"gpu.Launch(warp, gpu.Grid(1, 32), x)", "GPUError: …it takes 2 arguments, not 1: warp(out []int, ends []float32)…",
		`out, ends := gpu.Upload(make([]int, 8)), gpu.Upload([]float32{0, -100, 0})
gpu.Launch(warp, gpu.Grid(1, 32), out, ends); fmt.Print(out.Download(), ends.Download())`, "[1 -3 4 33686018 -9 4294967295 -64 8] [-9.5 -1 NaN]",
		`ps, draws := gpu.Upload(make([]particle, 6)), gpu.Alloc[[4]float64](1)
gpu.Launch(move, gpu.Grid(1, 4), ps.Slice(1, 5), particle{alive: true, pos: [2]float32{1, 2}}, draws)
r := simt.NewRand(7, 3); fmt.Print(ps.Download()[4], draws.Download()[0] == draw(&r), draws.Download()[0][:3])`,
		fmt.Sprint("{true [0 0 0] [0 2] 4} true ", []float64{float64(r.Float32()), r.Float64(), float64(r.IntN(1000))}),
		"blockSum(simt.Thread{}, 1)", "Panic: …simt.ShuffleDown works only on the device…",
		"%cudac move", "…#line 21 \"In[2]\"\nGO_FUNC void move(Thread t, Slice<particle> ps…",
		// Kernels that only read a buffer don't race for it.
		`a, b := gpu.NewStream(), gpu.NewStream()
races := func(other func()) bool {
	tr := gpu.Trace(func() { a.Launch(sum, gpu.Grid(1, 32).Shared(4), total, x); other() })
	return slices.ContainsFunc(tr.Findings(), func(f trace.Finding) bool { return f.Rule == "race" })
}
fmt.Print(races(func() { b.Launch(sum, gpu.Grid(1, 32).Shared(4), ends, x) }), races(func() { b.Launch(warp, gpu.Grid(1, 32), out, x) }))`, "…false true",
	}.play(newNotebookOn(t, testDevice()))
}

// Every function of package math has Go's special cases, and is otherwise off only by rounding.
func TestGoKernelsHaveGosMath(t *testing.T) {
	t.Parallel()
	var calls []string
	add := func(form, names string) {
		for name := range strings.FieldsSeq(names) {
			calls = append(calls, strings.ReplaceAll(form, "F", "math."+name))
		}
	}
	const (
		unary  = "Abs Acos Acosh Asin Asinh Atan Atanh Cbrt Ceil Cos Cosh Erf Erfc Erfinv Exp Exp2 Expm1 Floor Gamma J0 J1 Log Log10 Log1p Log2 Logb Round RoundToEven Sin Sinh Sqrt Tan Tanh Trunc Y0 Y1"
		binary = "Atan2 Copysign Dim Hypot Max Min Mod Pow Remainder"
	)
	add("F(x)", unary+" Erfcinv")
	add("F(x, y)", binary+" Nextafter")
	add("float64(float32(F(float64(a))))", unary)
	add("float64(float32(F(float64(a), float64(b))))", binary)
	add("F(n, x)", "Jn Yn")
	add("first(F(x))", "Frexp Lgamma Modf Sincos")
	add("second(F(x))", "Frexp Lgamma Modf Sincos")
	calls = append(calls, "math.Ldexp(x, 600*n)", "math.Pow10(110*n)", "float64(math.Ilogb(x))", "math.FMA(x, y, 3)", "float64(math.Nextafter32(a, b))")
	script{
		fmt.Sprintf(`func first[T any](a float64, _ T) float64 { return a }
func second[T int | float64](_ float64, b T) float64 { return float64(b) }
type results [%d]float64
func all(x, y float64, n int) results { a, b := float32(x), float32(y); return results{%s} }
names := %#v`, len(calls), strings.Join(calls, ", "), calls), "",
		"%%kernel\nfunc k(t simt.Thread, out []results, xs []float64) { out[t.Global.X] = all(xs[t.Block.X], xs[t.Index.X], t.Index.X%7-3) }", "",
		`xs := []float64{0, math.Copysign(0, -1), 0.5, -0.5, 1, -1, 2, -2, 2.5, -3, 7.25, -40.5, 1e-5, 30, math.Inf(1), math.Inf(-1), math.NaN()}
out := gpu.Alloc[results](len(xs) * len(xs))
gpu.Launch(k, gpu.Grid(len(xs), len(xs)), out, gpu.Upload(xs))
for i, got := range out.Download() {
	x, y, n := xs[i/len(xs)], xs[i%len(xs)], i%len(xs)%7-3
	for j, want := range all(x, y, n) {
		tolerance := 1e-12
		if strings.ContainsAny(names[j], "JY") { tolerance = 1e-9 } // as CUDA documents for Bessel functions
		if strings.Contains(names[j], "float32") { tolerance = 1e-5 }
		if fmt.Sprint(got[j]) != fmt.Sprint(want) && !(math.Abs(got[j]/want-1) < tolerance) && names[j] != "" {
			fmt.Println(names[j], x, y, n, "gives", got[j], "for", want)
			names[j] = ""
		}
	}
}`, "",
	}.play(newNotebookOn(t, testDevice()))
}

func TestEditsReachGoKernels(t *testing.T) {
	const launch = "x := gpu.Alloc[int](1); gpu.Launch(set, gpu.Grid(1, 1), x); x.Download()"
	kernel := "k| %%kernel\nconst own = 100\nfunc set(t simt.Thread, x []int) { x[0] = own + a + f() }"
	playEdits(t, testDevice(), map[string]edits{
		"constants and functions": {
			"a| const a, b = 1, 10", "", "f| func f() int { return b }", "", kernel, "", launch, "=> [111]",
			"a| const a, b = 1, 20", note(again("f (In[2])"), again("set (In[3])")), launch, "=> [121]",
			"f| func f() int { return b } // as before", "",
			fatal[0], "…Restored: …set…",
			launch, "=> [121]",
			"o| const own = 5", "", launch, "=> [121]",
			"g| func f() int { return 30 }", note("set was compiled before f changed. Run In[3] again."),
			launch, note("set was compiled before f changed. Run In[3] again.") + "=> [121]",
			"g| func f() int { return len(os.Args) }", "…", kernel, "Unsupported: In[14]:1: a kernel cannot use os.Args…In[15]:3…",
		},
		"as pasted": {
			"\ufeff\r\n%%Kernel  --Unchecked \r\n\r\nimport \"math/bits\"\r\nfunc set(t simt.Thread, x []int) {\r\n\u00a0\u00a0x[0] = bits.Len(8)\r\n}\r\n", "", launch, "=> [4]",
			"%%kernel\n__global__ void set(int *x) {}", "UsageError: …start the cell with %%cuda…",
			"%%cuda\nfunc set(t simt.Thread) {}", "UsageError: …start the cell with %%kernel…",
			"%%kernel\nfunc other(t simt.Thread) { set(t, nil) }", "CompileError: …declare it in a cell without %%kernel…",
			"%%kernel\nfunc other(t simt.Thread) { _ = threadIdx.x }", "CompileError: …t.Index…",
			"func other(t simt.Thread) {}\ngpu.Launch(other, gpu.Grid(1, 1))", "CompileError: …in a cell whose first line is %%kernel, and launch it from a later cell…",
			"%%kernel\nfunc set(x []int) {}", note("The cell declares no kernel.…") + "…",
			strings.Replace(kernel, "own +", "own -* ", 1), "CompileError: In[9]:3: …",
		},
	})
}
