package export

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/tools/txtar"
)

func TestTheNotebooksPackagesGoAlong(t *testing.T) {
	folder := t.TempDir()
	files, err := txtar.FS(txtar.Parse([]byte(`
-- lab/go.mod --
module lab
go 1.26
require example.com/base/v2 v2.0.0
replace example.com/base/v2 => ../base
-- lab/util/u.go --
package util
import (_ "embed"; "example.com/base/v2"; "github.com/gpunb/gpunb/gpu/text/units")
//go:embed data/word.txt
var Word string
type Size struct{ N int }
func (s Size) String() string { return units.Bytes(s.N * base.Kilo) }
-- lab/util/data/word.txt --
embedded
-- lab/internal/secret/s.go --
package secret
const N = 3
-- base/go.mod --
module example.com/base/v2
-- base/b.go --
package base
const Kilo = 1024
`)))
	if err := errors.Join(err, os.CopyFS(folder, files)); err != nil {
		t.Fatal(err)
	}
	m, err := Notebook(notebookOf(
		"%cd lab", `import ("lab/util"; "lab/internal/secret")`, "size := util.Size{secret.N}",
		"%%native\nimport \"lab/util\"\nfunc word() string { return util.Word }", `fmt.Print(size, " ", word())`,
	), filepath.Join(folder, "n.ipynb"))
	if err := errors.Join(err, os.RemoveAll(folder)); err != nil {
		t.Fatal(err)
	}
	dir := saveForBuilding(t, m)
	if got, want := command(t, dir, "go", "run", "-ldflags=-s -w", "."), "3 KiB embedded\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
