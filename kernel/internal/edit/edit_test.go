package edit

import (
	"errors"
	"go/types"
	"slices"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/kernel/internal/cell"
	"github.com/gpunb/gpunb/kernel/internal/library"
)

func session(t testing.TB) *cell.Session {
	s := cell.NewSession(nil)
	p, err := s.Prepare(`
import str "strings"

// Particle is a point with a mass.
type Particle struct { Position; mass float64 }
type Position struct{ X, Y float32 }

// push speeds it up.
func (p *Particle) push(by float64) {}

// total sums.
func total(xs []float64) float64 { return 0 }

const chunks = 4
var ps []Particle
var dev *gpu.Buffer[float32]
größe := 1
`, 1, 1)
	if err == nil {
		_, err = p.Run()
	}
	if err == nil {
		err = s.Define("scale", new(gpu.Kernel))
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// cursor removes the ‸ from code, and says where it was.
func cursor(code string) (string, int) {
	return strings.Replace(code, "‸", "", 1), strings.Index(code, "‸")
}

func TestComplete(t *testing.T) {
	s := session(t)
	for marked, want := range map[string]string{ // a want that ends in … is the start of the list
		"gpu.NewStr‸":                                  "NewStream NewStreams",
		"gpu.newstr‸":                                  "NewStream NewStreams",
		"fmt.Sprint‸ln(1)\nx := 2":                     "Sprint Sprintf Sprintln",
		"str.ToU‸":                                     "ToUpper ToUpperSpecial",
		"rand.Int‸":                                    "Int Int32 Int32N Int64 Int64N IntN",
		"rand.Intn‸":                                   "Intn",
		"import \"math/rand\"\nrand.IntN‸":             "Intn",
		"dev.Slice(0, 1).Down‸":                        "Download DownloadTo",
		"gpu.Alloc[int8](1).\n\tLe‸":                   "Len",
		"ps[0].‸":                                      "Position X Y mass push",
		"ps[0].‸\nfmt.Println(1)":                      "Position X Y mass push",
		"p := &ps[0]\nif p.m‸":                         "mass",
		"for _, q := range ps {\nq.p‸":                 "push",
		"for _, v := range ps[0].P‸":                   "Position",
		"func f(t time.Time) { g(t.Uni‸":               "Unix UnixMicro UnixMilli UnixNano",
		"func (p Particle) m() { p.X‸ }":               "X",
		"type T struct{ a int }\nT{}.‸":                "a",
		"var b strings.Builder\nb.‸":                   "Cap Grow Len Reset String Write WriteByte WriteRune WriteString",
		"switch v := any(1).(type) {\ncase error: v.‸": "Error",
		"time := ps[0]\ntime.m‸":                       "mass",
		"Particle{ma‸":                                 "mass…",
		"s.Launch(sca‸, 1)":                            "scale scanner",
		"if m := ps[0].ma‸":                            "mass",
		"for p := ps[0]; p.ma‸":                        "mass",
		"for p := ps[0]; ; p = p.Po‸":                  "Position",
		"chu‸":                                         "chunks",
		"grö‸":                                         "größe",
		"totem := 1\ntot‸":                             "totem total",
		"tot‸\ntotem := 1":                             "total",
		"{ hidden := 1 }\nhid‸":                        "",
		"func f(limit int) {\n\tlim‸\n}":               "limit",
		"kern‸":                                        "kernels",
		"fallth‸":                                      "fallthrough",
		"appe‸":                                        "append",
		"var d time.Dur‸":                              "Duration",
		"func f(d time.Dur‸":                           "Duration",
		"type T struct {\n\td time.Dur‸":               "Duration",
		`import "math/b‸`:                              "math/big math/bits",
		"import (\n\t\"fmt\"\n\t\"os/e‸\"\n)":          "os/exec",
		`x := "tot‸`:                                   "",
		"// tot‸":                                      "",
		"x := 1.‸":                                     "",
		"nothing.‸":                                    "",
		"x := 1\r\nps[x].pu‸\r\n":                      "push",
	} {
		code, offset := cursor(marked)
		c := Complete(s, code, offset)
		var texts []string
		for _, m := range c.Matches {
			texts = append(texts, m.Text)
			if !strings.HasPrefix(strings.ToLower(m.Text), strings.ToLower(code[c.Start:c.End])) || c.End != offset {
				t.Errorf("%q: %s would replace %q", marked, m.Text, code[c.Start:c.End])
			}
		}
		start, open := strings.CutSuffix(want, "…")
		if got := strings.Join(texts, " "); got != want && (!open || !strings.HasPrefix(got, start)) {
			t.Errorf("%q:\ngot  %s\nwant %s", marked, got, want)
		}
	}
	want := []Match{{"scale", "instance", "*gpu.Kernel"}}
	if got := Complete(s, "scal", 4).Matches; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestInspect(t *testing.T) {
	s := session(t)
	for marked, wants := range map[string][]string{
		"gpu.Pin‸ned":                      {"func gpu.Pinned[T any](n int) []T", "page-locked"},
		"gpu.Alloc[float32](1 << ‸":        {"func gpu.Alloc[", "cudaMalloc"},
		"gpu.Copy(dev, make([]int, 1), ‸)": {"func gpu.Copy("},
		"gpu.Sync()‸":                      {"func gpu.Sync()"},
		"dev.Download(‸)":                  {"Download() []float32", "Download returns"},
		`fmt.Printf("%d ‸`:                 {"func fmt.Printf(format string, a ...any)"},
		"rand.Intn‸":                       {"func rand.Intn(n int) int"},
		"gp‸u.Sync()":                      {`import "github.com/gpunb/gpunb/gpu"`, "Package gpu"},
		"total(‸":                          {"func total(xs []float64) float64", "total sums."},
		"ps[0].push‸(1)":                   {"push(by float64)", "push speeds it up."},
		"Particle‸":                        {"type Particle struct {", "\tmass float64", "\tpush(by float64)", "a point with a mass"},
		"chunks‸":                          {"const chunks untyped int = 4"},
		"x := ps[1:]\nx‸":                  {"var x []Particle"},
		"// twice doubles.\nfunc twice(n int) {}\ntwice(‸": {"func twice(n int)", "twice doubles."},
		"append‸":  {"builtin append"},
		"missing‸": nil,
		"‸":        nil,
	} {
		code, offset := cursor(marked)
		h, ok := Inspect(s, code, offset)
		if ok != (wants != nil) || slices.ContainsFunc(wants, func(want string) bool { return !strings.Contains(h.String(), want) }) {
			t.Errorf("%q gave:\n%s", marked, h)
		}
	}
	if h, _ := Inspect(s, "func f(total int) { total", 25); h.Doc != "" {
		t.Errorf("a parameter has the doc of the function that it hides: %s", h)
	}
}

// watcher is a toolchain that records what it is asked for.
type watcher struct {
	library.Compiler
	imported []string
}

func (*watcher) Loaded(string) bool { return false }

func (w *watcher) Import(path string) (*types.Package, error) {
	w.imported = append(w.imported, path)
	return nil, errors.ErrUnsupported
}

func TestEditingBuildsNothing(t *testing.T) {
	w := &watcher{}
	s := cell.NewSession(w)
	const code = "import \"a.example/x\"\nimport y `a.example/y`\nimport (\n\t\"os\"\n\t. \"expvar\"\n)\nos.Getw"
	if c := Complete(s, code, len(code)); len(c.Matches) != 1 || len(w.imported) > 0 {
		t.Errorf("got %v after importing %v", c.Matches, w.imported)
	}
	if _, err := s.Prepare(code, 2, 1); err == nil || len(w.imported) == 0 {
		t.Error("running the cell did not reach the toolchain")
	}
}

func TestIsComplete(t *testing.T) {
	for code, want := range map[string]string{
		"":                    "complete",
		"x := 1 // {":         "complete",
		"x++\r\n":             "complete",
		"\uFEFFx := `{`":      "complete",
		"for i := range 3 {}": "complete",
		"for i := range 3 {":  "incomplete\t",
		"if x {\n\tf(1,":      "incomplete\t\t",
		"x := 1 +":            "incomplete\t",
		"a.\n":                "incomplete\t",
		"s := `open":          "incomplete",
		"/* open":             "incomplete",
		`s := "open`:          "invalid",
		"f(1]":                "invalid",
		"}":                   "invalid",
		"x := 1 # no":         "invalid",
		"x := := 1":           "invalid",
		"func f() {}; f()":    "complete",
		"package main\nimport \"os\"\nfunc main() {\n}\nmain()": "complete",
		"x y": "invalid",
	} {
		if status, indent := IsComplete(code); string(status)+indent != want {
			t.Errorf("%q is %q, want %q", code, string(status)+indent, want)
		}
	}
}

func FuzzEditing(f *testing.F) {
	f.Add("for _, p := range ps { fmt.Println(Particle{mass: 1}, p.X, `é`) }", 40)
	f.Add("import (\"os\"\nfunc (p *Particle) f[T any](", -1)
	s := session(f)
	f.Fuzz(func(t *testing.T, code string, offset int) {
		if c := Complete(s, code, offset); c.Start < 0 || c.Start > c.End || c.End > len(code) {
			t.Errorf("the range is %d to %d", c.Start, c.End)
		}
		Inspect(s, code, offset)
		IsComplete(code)
	})
}

func BenchmarkEditing(b *testing.B) {
	s := session(b)
	const head = "for c, s := range gpu.NewStreams(chunks) {\n\tlo, hi := c*8, (c+1)*8\n\ts.CopyAsync(dev.Slice(lo, hi), ps)\n\t"
	for _, c := range [][2]string{{"package", "gpu."}, {"member", "s.La"}, {"name", ""}} {
		b.Run("complete-"+c[0], func(b *testing.B) {
			for b.Loop() {
				if len(Complete(s, head+c[1]+"\n}", len(head+c[1])).Matches) == 0 {
					b.Fatal("no matches")
				}
			}
		})
	}
	b.Run("help", func(b *testing.B) {
		for b.Loop() {
			if _, ok := Inspect(s, head+"s.Launch()\n}", len(head+"s.Launch(")); !ok {
				b.Fatal("no help")
			}
		}
	})
}
