package cell

import (
	"errors"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/progen"
)

func TestRestoreBringsBackDeclarationsOnly(t *testing.T) {
	s := NewSession(nil)
	for i, code := range []string{
		"import str \"strings\"\ntype P struct{ N int }\np, n := P{1}, 2\npanic(\"must not run\")",
		"var a, b = 1, 2\nvar c = 3\nfunc init() { panic(\"nor this\") }",
		"func size() int { return n }\nfunc (p P) Twice() int { return 2 * p.N }\nconst k = 5",
	} {
		if err := s.Restore(code, i+1, 1); err != nil {
			t.Fatal(err)
		}
	}
	if list := s.Variables(); len(list) > 0 {
		t.Errorf("lost variables are listed: %v", list)
	}
	carried, _ := s.TypeOf("p")
	if err := s.Assign("p", reflect.ValueOf(struct{ N int }{4}).Convert(carried).Interface()); err != nil {
		t.Fatal(err)
	}
	if s.Assign("a", "text") == nil || s.Assign("size", 1) == nil {
		t.Error("a wrong assignment was accepted")
	}
	got := transcript(t, s, "str.Repeat(\"a\", k)", "p.Twice()", "size()", "n", "n := 6", "size()", "c = 1\nc", "a")
	if want := "aaaaa|8|Panic 3:1|CompileError 4:1|6|1|CompileError 8:1"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestDefineVariablesAndReset(t *testing.T) {
	s := NewSession(nil)
	define := func(v any) {
		if err := s.Define("d", v); err != nil {
			t.Fatal(err)
		}
	}
	define(time.Second)
	transcript(t, s, "func f() time.Duration { return d }\ntype T []int\nts := T{1}")
	define(time.Minute)
	if got := transcript(t, s, "f()"); got != "1m0s" {
		t.Errorf("f() = %s", got)
	}
	list := s.Variables()
	if len(list) != 2 || list[0] != (Variable{"d", "time.Duration", time.Minute}) || list[1].Type != "T" {
		t.Fatalf("variables are %v", list)
	}
	define(list[1].Value)
	if got := transcript(t, s, "var same T = d\nsame"); got != "[1]" {
		t.Errorf("d = %s", got)
	}
	if s.Define("range", 1) == nil || s.Define("x", nil) == nil {
		t.Error("a bad definition was accepted")
	}
	if s.Reset(); transcript(t, s, "f()") != "CompileError 1:1" || len(s.Variables()) > 0 {
		t.Error("Reset kept something")
	}
}

func TestAProgramRunsAgain(t *testing.T) {
	s := NewSession(nil)
	transcript(t, s, "n := 0")
	p, err := s.Prepare("const by = 2\nvar fresh int\nfresh += by\nn += fresh\nn", 2, 1)
	if err != nil || !p.Restorable || !slices.Equal(p.Variables, []string{"fresh"}) {
		t.Fatalf("got %+v, %v", p, err)
	}
	for _, want := range []int{2, 4, 6} {
		if got, err := p.Run(); err != nil || got[0] != want {
			t.Errorf("got %v, %v; want %d", got, err, want)
		}
	}
}

func TestCompiledCodeKnowsTheCallingLine(t *testing.T) {
	s := NewSession(nil)
	var sites []string
	if err := s.Define("note", func() { sites = append(sites, callsite.Marked().String()) }); err != nil {
		t.Fatal(err)
	}
	transcript(t, s, "func f() {\n\tnote()\n}", "defer note()\nf()\nnote()\ndo := new(sync.Once).Do\ndo(note)")
	if got, want := strings.Join(sites, " "), "In[1]:2 In[2]:3 In[2]:5 In[2]:1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnalyzeSeesIntoUnfinishedCells(t *testing.T) {
	s := NewSession(nil)
	transcript(t, s, "// T counts.\ntype T int\nearlier := T(1)")
	for code, want := range map[string]string{
		"x := earlier\n‸":                       "main.T",
		"for _, x := range \"a\" {\n\t‸":        "rune",
		"func (x T) M() {\n\tfmt.Println(‸)\n}": "main.T",
		"func f() { ‸ }\nx := 1.5":              "float64",
	} {
		before, after, _ := strings.Cut(code, "‸")
		a := s.Analyze(before + after)
		_, obj := a.ScopeAt(len(before)).LookupParent("x", 0)
		if offset := a.Offset(a.Pos(len(before))); obj == nil || obj.Type().String() != want || offset != len(before) {
			t.Errorf("%q: x is %v at %d, want %s", code, obj, offset, want)
		}
	}
	if s.Lookup("T").Type().(*types.Named).NumMethods() != 0 || s.Doc("T") != "T counts.\n" {
		t.Error("analysis changed the session")
	}
}

// No text may crash the front end, or be refused for a fault of the front end's own.
func FuzzPrepare(f *testing.F) {
	for _, code := range append(progen.Generate(1).Cells, progen.Prelude, "func (", "}{", "func (T) m() {}", "import . \"fmt\"", "var a, b = b, 1; const c = len(a)") {
		f.Add(code)
	}
	f.Fuzz(func(t *testing.T, code string) {
		s := NewSession(nil)
		if _, err := s.Prepare("type T struct{ x int }\ntype G[E any] []E\nv := T{}", 1, 1); err != nil {
			t.Fatal(err)
		}
		s.Analyze(code).ScopeAt(len(code) / 2)
		_, err := s.Prepare(code, 2, 1)
		if e, ok := errors.AsType[*front.Error](err); ok && (strings.HasPrefix(e.Message, "gpunb cannot") || e.Line == 0) {
			t.Error(err)
		}
	})
}
