package native

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

func tree(t *testing.T, archive string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	if err := errors.Join(err, os.CopyFS(dir, files)); err != nil {
		t.Fatal(err)
	}
	return dir
}

const modules = `
-- go.work --
go 1.26
use (
	./lab
	./tools
)
-- lab/go.mod --
` + "\ufeffmodule lab\r\n" + `
require (
	example.com/far v1.2.0
	example.com/near/v2 v2.0.0
	lab/nested v1.0.0
	github.com/gpunb/gpunb v0.1.0
)
replace example.com/near/v2 => ../near
replace example.com/gone => ../gone
replace example.com/far v1.0.0 => ../near
replace github.com/gpunb/gpunb => ../near
-- lab/notebooks/data.txt --
-- lab/util/u.go --
package util
import ("lab/internal/deep"; "example.com/far/x"; _ "embed")
//go:embed data
var files embed.FS
-- lab/util/u_test.go --
package util
-- lab/util/data/a.txt --
-- lab/internal/deep/d.go --
package deep
-- lab/cycle/c.go --
package cycle
import _ "lab/cycle"
-- lab/cmd/main.go --
package main
-- near/go.mod --
module elsewhere
-- near/n.go --
package near
-- tools/go.mod --
module tools
-- tools/t.go --
package tools
import _ "lab/internal/deep"
-- apart/go.mod --
module apart
-- broken/go.mod --
modul broken
`

func TestWhereAPackageComesFrom(t *testing.T) {
	t.Setenv("GOWORK", "")
	root := tree(t, modules)
	for _, c := range []struct{ from, path, want string }{
		{"lab/notebooks", "lab/util", "in lab/util"},
		{"lab", "example.com/near/v2", "in near"},
		{"lab", "example.com/far/x", "example.com/far v1.2.0"},
		{"lab", "lab/nested/x", "lab/nested v1.0.0"},
		{"lab", "github.com/gpunb/gpunb/gpu", "nowhere"},
		{"lab", "laboratory", "nowhere"},
		{"lab", "lab/utils", "no folder"},
		{"lab", "example.com/gone", "no folder"},
		{"lab", "lab/cycle", "import cycle"},
		{"lab", "lab/cmd", "is a program"},
		{"lab", "tools", "t.go:2:8: use of internal package"},
		{".", "lab/util", "in lab/util"},
		{"apart", "lab/util", "nowhere"},
		{"broken", "lab/util", "go.mod:1: unknown directive"},
	} {
		got := "nowhere"
		p, err := findProject(filepath.Join(root, c.from))
		if err == nil {
			if owner, m := p.owner(c.path); m != nil {
				var l *Local
				if l, err = p.local(c.path); err == nil {
					got = "in " + strings.TrimPrefix(l.dir, root+"/")
				}
			} else if owner != "" {
				got = owner + " " + p.choice(owner)
			}
		}
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s from %s: got %q, want %q", c.path, c.from, got, c.want)
		}
	}
	if p, err := findProject("."); err != nil || len(p.modules)+len(p.requires) > 0 {
		t.Errorf("gpunb's checkout is the project %+v, %v", p, err)
	}
}

func TestWhatOutdatesAPackage(t *testing.T) {
	t.Setenv("GOWORK", "")
	for _, c := range []struct {
		file, more string
		want       bool
	}{
		{"lab/util/u.go", "", false},
		{"lab/util/u.go", "func F() {}", true},
		{"lab/util/new.go", "package util", true},
		{"lab/util/u_test.go", "func F() {}", false},
		{"lab/util/notebook.ipynb", "{}", false},
		{"lab/util/data/a.txt", "x", true},
		{"lab/util/data/b.txt", "x", true},
		{"lab/internal/deep/d.go", "func F() {}", true},
		{"lab/cycle/c.go", "func F() {}", false},
		{"lab/go.mod", "require example.com/other v1.0.0", false},
		{"lab/go.mod", "require example.com/far v1.3.0", true},
	} {
		root := tree(t, modules)
		p, err := findProject(filepath.Join(root, "lab"))
		if err != nil {
			t.Fatal(err)
		}
		l, err := p.local("lab/util")
		if err != nil || l.outdated() {
			t.Fatalf("it is outdated from the start: %v", err)
		}
		text, _ := os.ReadFile(filepath.Join(root, c.file))
		if err := os.WriteFile(filepath.Join(root, c.file), append(text, c.more...), 0o600); err != nil {
			t.Fatal(err)
		}
		if l.outdated() != c.want {
			t.Errorf("after %q in %s, want outdated to be %v", c.more, c.file, c.want)
		}
	}
}

func TestAPanickingInitialiserCanRunAgain(t *testing.T) {
	needToolchain(t)
	t.Chdir(tree(t, "-- go.mod --\nmodule moody\n-- m.go --\npackage moody\nimport \"os\"\nvar First = os.Getenv(\"MOOD\")[0]\n"))
	t.Setenv("MOOD", "")
	if _, err := loader.Import("moody"); err == nil || !strings.Contains(err.Error(), "m.go:3: runtime error") {
		t.Fatalf("got %v", err)
	}
	t.Setenv("MOOD", "good")
	if first, ok := loader.Value(member(t, "moody", "First")); !ok || first.Uint() != 'g' {
		t.Errorf("got %v", first)
	}
}
