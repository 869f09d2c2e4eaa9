package export

import (
	"cmp"
	"errors"
	"fmt"
	"go/format"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/gpunb/gpunb/kernel/internal/native"
)

// Chdir follows a %cd, after which imports are looked for from another folder.
func (p *program) Chdir(to string) {
	if to == "-" {
		to = p.lastDir
	} else if !filepath.IsAbs(to) {
		to = filepath.Join(p.dir, to)
	}
	p.dir, p.lastDir = to, p.dir
	if _, err := os.Stat(filepath.Join(to, "go.mod")); err == nil { // the program goes there too, and needs no more of it
		if inside, err := filepath.Rel(p.home, to); err == nil && inside != "." && filepath.IsLocal(inside) {
			p.files[inside+"/.keep"] = nil
		}
	}
}

// copyLocals copies the packages of the notebook's own module that main.go needs, and
// gives it their own paths. It returns the other packages that they import.
func (p *program) copyLocals(mod *modfile.File, locals []*native.Local) (imports []string, err error) {
	main, copies := string(p.files["main.go"]), map[string]*native.Local{}
	for _, l := range locals {
		if other := copies[l.Path]; other != nil && other.Copy != l.Copy {
			return nil, fmt.Errorf("the notebook imports two different packages called %s, and a program can have only one", l.Path)
		}
		folder := "third_party/" + l.Module
		for name, text := range l.Files {
			p.files[path.Join("third_party", l.Path, name)] = []byte(text)
		}
		p.files[folder+"/go.mod"] = fmt.Appendf(nil, "module %s\n\ngo %s\n", l.Module, l.Language)
		err = errors.Join(err, mod.AddRequire(l.Module, firstVersion(l.Module)), mod.AddReplace(l.Module, "", "./"+folder, ""))
		// Only a package below an internal one's parent may import it.
		if i := strings.LastIndex(l.Path+"/", "/internal/"); i > 0 && strings.Contains(main, strconv.Quote(l.Copy)) && !strings.HasPrefix(mod.Module.Mod.Path, l.Path[:i+1]) {
			err = errors.Join(err, mod.AddModuleStmt(l.Path[:i]+"/notebook/"+path.Base(mod.Module.Mod.Path)))
		}
		main = strings.ReplaceAll(main, strconv.Quote(l.Copy), strconv.Quote(l.Path))
		copies[l.Path], imports = l, append(imports, l.Imports...)
	}
	source, formatErr := format.Source([]byte(main))
	p.files["main.go"] = source
	return imports, errors.Join(err, formatErr)
}

// firstVersion returns a version that suits a module's path.
func firstVersion(modulePath string) string {
	_, major, _ := module.SplitPathVersion(modulePath)
	return cmp.Or(module.PathMajorPrefix(major), "v0") + ".0.0"
}
