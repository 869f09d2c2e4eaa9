package library

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gpunb/gpunb/kernel/internal/front"
)

var docs, folders sync.Map // by path, a map[string]string and a folder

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

// Document has Doc read the comments of a package that is not linked from a folder.
func Document(path, dir string) { folders.Store(path, dir) }

func readDocs(path string) map[string]string {
	if dir, ok := folders.Load(path); ok {
		return front.FolderDocs(dir.(string))
	}
	if !strings.Contains(path, ".") && goroot() != "" {
		return front.FolderDocs(filepath.Join(goroot(), "src", path))
	}
	// A source that is missing gives an empty file.
	f, _ := parser.ParseFile(token.NewFileSet(), path, declarations()[path], parser.ParseComments|parser.SkipObjectResolution)
	return front.Docs([]*ast.File{f})
}

var goroot = sync.OnceValue(func() string {
	if out, err := exec.Command("go", "env", "GOROOT").Output(); err == nil {
		return strings.TrimSpace(string(out))
	}
	return build.Default.GOROOT
})
