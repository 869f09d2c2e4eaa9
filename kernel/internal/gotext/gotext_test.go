package gotext

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/kernel/internal/library"
)

func check(t *testing.T, text string, report func(*ast.File, types.Error)) *types.Package {
	t.Helper()
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", text, 0)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	config := types.Config{Importer: new(library.Loader), Error: func(err error) { report(file, err.(types.Error)) }} //nolint:errorlint // documented type
	pkg, _ := config.Check("p", fset, []*ast.File{file}, nil)
	return pkg
}

func TestPatch(t *testing.T) {
	p := NewPatch("0123456789")
	p.Replace(3, 4, "inner")
	p.Replace(2, 6, "R")
	p.Insert(2, "a")
	p.Insert(2, "b")
	p.Insert(10, "z")
	if got := []string{p.String(), p.Slice(0, 2), p.Slice(3, 5)}; strings.Join(got, " ") != "01abR6789z 01 inner4" {
		t.Errorf("got %q", got)
	}
}

func TestExcuseUnused(t *testing.T) {
	for _, body := range []string{
		"a, b := 1, 2", "var (a int; b = 1)", "a := 1; a = 2", "L: a := 1; goto L", "_ = func() { a := 1 }",
		"if a := 1; true {} else if b := 2; true {}", "for a := 0; ; {}", "for a, b := range []int{} {}",
		"switch a := 1; {}", "switch a := 1; { case true: b := 2 }", "switch a := any(1).(type) { case int, bool: }",
		"switch b := 1; a := any(1).(type) {}", "select { case a, b := <-make(chan int): c := 1\n}",
	} {
		text := "package p\nimport (\"os\"; o \"io\"; . \"fmt\"; \"math/rand/v2\")\nfunc f() { " + body + " }"
		patch := NewPatch(text)
		check(t, text, func(file *ast.File, e types.Error) {
			if IsUnused(e) {
				ExcuseUnused(patch, file, e.Pos, func(pos token.Pos) int { return int(pos - file.FileStart) })
			}
		})
		check(t, patch.String(), func(_ *ast.File, e types.Error) { t.Errorf("%s in\n%s", e.Msg, patch) })
		if strings.Count(patch.String(), "\n") != strings.Count(text, "\n") {
			t.Errorf("lines moved in\n%s", patch)
		}
	}
}

func TestSpelledTypesAreTheSameTypes(t *testing.T) {
	name := Namer(func(obj *types.TypeName) string { return obj.Pkg().Name() + "." + obj.Name() })
	for _, typ := range []string{
		"map[[2]int][]*io.Reader", "chan (<-chan int)", "chan<- chan error", "func(int, ...[]any) (func() int, error)",
		"struct{ io.Writer; a, B unsafe.Pointer `k:\"v\"` }", "interface{ io.Closer; m(...int) }", "iter.Seq2[rune, io.Writer]",
	} {
		const head = "package p\nimport (\"io\"; \"iter\"; \"unsafe\")\n"
		ignore := func(*ast.File, types.Error) {}
		spelled := name.Type(check(t, head+"var a "+typ, ignore).Scope().Lookup("a").Type())
		scope := check(t, head+"var a "+typ+"\nvar b "+spelled, ignore).Scope()
		if !types.Identical(scope.Lookup("a").Type(), scope.Lookup("b").Type()) {
			t.Errorf("%s became %s", typ, spelled)
		}
	}
}
