package main

import (
	"bytes"
	"fmt"
	"go/format"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// table writes a Go file of symbol lists. The lists hold only names, functions and
// addresses, so the linker lays them out and they cost nothing at start-up.
type table struct {
	pkg     string
	imports map[string]string // names by path
	body    bytes.Buffer
}

func newTable(pkg string) *table { return &table{pkg: pkg, imports: map[string]string{}} }

func (t *table) printf(format string, args ...any) { fmt.Fprintf(&t.body, format, args...) }

func (t *table) qualify(p *types.Package) string {
	t.imports[p.Path()] = identifier(p.Path())
	return t.imports[p.Path()]
}

// identifier names a package by its whole path, since last elements repeat.
func identifier(path string) string {
	return strings.NewReplacer("/", "", ".", "", "-", "").Replace(strings.TrimPrefix(path, module+"/"))
}

func (t *table) source() ([]byte, error) {
	file := bytes.NewBufferString(header)
	fmt.Fprintf(file, "package %s\n\nimport (\n", t.pkg)
	for _, path := range slices.Sorted(maps.Keys(t.imports)) {
		if name := t.imports[path]; name != path {
			file.WriteString(name + " ")
		}
		fmt.Fprintf(file, "%q\n", path)
	}
	file.WriteString(")\n\n")
	file.Write(t.body.Bytes())
	return format.Source(file.Bytes())
}

// symbols lists the functions, variables and types of pkg. Constants are left to
// the declarations, which hold them exactly.
func (t *table) symbols(name string, pkg *types.Package, instances bool) {
	t.printf("var %s = []Symbol{\n", name)
	for _, name := range pkg.Scope().Names() {
		obj := pkg.Scope().Lookup(name)
		if !obj.Exported() {
			continue
		}
		var params *types.TypeParamList
		value := "%s.%s"
		switch obj := obj.(type) {
		case *types.Const:
			continue
		case *types.Var:
			value = "&%s.%s"
		case *types.Func:
			params = obj.Signature().TypeParams()
		case *types.TypeName:
			if i, ok := obj.Type().Underlying().(*types.Interface); ok && !i.IsMethodSet() {
				continue
			}
			value = "(*%s.%s)(nil)"
			if generic, ok := obj.Type().(interface{ TypeParams() *types.TypeParamList }); ok {
				params = generic.TypeParams()
			}
		}
		suffixes := []string{""}
		if params.Len() > 0 {
			if !instances {
				continue
			}
			suffixes = instantiations(obj.Type(), params)
		}
		for _, suffix := range suffixes {
			t.printf("{%q, "+value+"},\n", name+suffix, t.qualify(pkg), name+suffix)
		}
	}
	t.printf("}\n\n")
}
