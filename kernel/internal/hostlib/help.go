package hostlib

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gpunb/gpunb/kernel/internal/hostlib/stub"
)

var docs sync.Map // path → map[string]string

// Doc returns a doc comment of the package at path: its own for the key "", and
// otherwise that of "Name" or "Type.Member". The standard library's are read from the
// Go installation, so without one they are empty.
func Doc(path, key string) string {
	m, ok := docs.Load(path)
	if !ok {
		m, _ = docs.LoadOrStore(path, readDocs(path))
	}
	return m.(map[string]string)[key]
}

func readDocs(path string) map[string]string {
	var files []*ast.File
	parse := func(name string, source any) {
		f, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ParseComments|parser.SkipObjectResolution)
		if err == nil {
			files = append(files, f)
		}
	}
	if strings.Contains(path, ".") {
		parse(path, declarations()[path])
	} else if root := goroot(); root != "" {
		pkg, _ := build.ImportDir(filepath.Join(root, "src", path), 0) // lists what it can, even on an error
		for _, name := range append(pkg.GoFiles, pkg.CgoFiles...) {
			parse(filepath.Join(pkg.Dir, name), nil)
		}
	}
	return stub.Docs(files)
}

var goroot = sync.OnceValue(func() string {
	if out, err := exec.Command("go", "env", "GOROOT").Output(); err == nil {
		return strings.TrimSpace(string(out))
	}
	return build.Default.GOROOT
})
