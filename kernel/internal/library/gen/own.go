package main

import (
	"bytes"
	"errors"
	"fmt"
	"go/types"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/library/stub"
)

// ownPackages are the folders of this module that cells can import.
var ownPackages = []string{"gpu", "gpu/bench", "gpu/blas", "gpu/check", "gpu/counters", "gpu/plot", "gpu/simt", "gpu/trace", "kernel/display", "kernels"}

// generateOwn describes the own packages that are named in only, or all of them.
func generateOwn(root string, only []string) (output, error) {
	var patterns []string
	for _, dir := range ownPackages {
		patterns = append(patterns, module+"/"+dir)
	}
	for _, name := range only {
		if !slices.ContainsFunc(ownPackages, func(dir string) bool { return path.Base(dir) == name }) {
			return nil, fmt.Errorf("cells import no package %q; they import %s", name, strings.Join(ownPackages, ", "))
		}
	}
	out := output{}
	roots, err := load(root, patterns)
	if err != nil {
		return nil, err
	}
	set := stub.Collect(roots...)
	set.Doc = ownDocs(root)

	// Types of internal and third-party packages that show through the API.
	reached := bytes.NewBufferString(stub.Header)
	for _, pkg := range set.Packages() {
		switch {
		case slices.Contains(roots, pkg):
			if len(only) > 0 && !slices.Contains(only, pkg.Name()) {
				continue
			}
			out["ownapi/"+pkg.Name()+".txt"] = append([]byte(stub.Header), section(pkg.Path(), set.Source(pkg))...)
			t := stub.NewTable()
			t.Printf("func init() { tables[%q] = %sSymbols }\n\n", pkg.Path(), pkg.Name())
			t.Symbols(pkg.Name()+"Symbols", pkg, pkg.Scope().Names(), true)
			if out["ownapi/"+pkg.Name()+".go"], err = t.Source("ownapi"); err != nil {
				return nil, err
			}
		case strings.Contains(pkg.Path(), "."):
			reached.Write(section(pkg.Path(), set.Source(pkg)))
		}
	}
	out["ownapi/reached.txt"] = reached.Bytes()
	return out, nil
}

// section frames a package's declarations as in a txtar archive.
func section(name string, source []byte) []byte {
	return append([]byte("-- "+name+" --\n"), source...)
}

func load(dir string, patterns []string) ([]*types.Package, error) {
	loaded, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedTypes}, patterns...)
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(loaded) > 0 {
		return nil, errors.New("the packages do not compile")
	}
	var pkgs []*types.Package
	for _, p := range loaded {
		pkgs = append(pkgs, p.Types)
	}
	return pkgs, nil
}

// ownDocs returns a look-up of the doc comments in this module.
func ownDocs(root string) func(*types.Package, string) string {
	index := map[string]map[string]string{}
	return func(pkg *types.Package, key string) string {
		dir, ok := strings.CutPrefix(pkg.Path(), module+"/")
		if !ok {
			return ""
		}
		if index[dir] == nil {
			index[dir] = front.FolderDocs(filepath.Join(root, dir))
		}
		return index[dir][key]
	}
}
