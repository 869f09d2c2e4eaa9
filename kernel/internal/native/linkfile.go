package native

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// private starts the names that generated code declares.
const private = "_gpunb_"

// linkFile is the generated file of a plugin, which gives out its symbols.
type linkFile struct {
	imports      []string
	declarations []string
	exports      []string
}

// use imports a package, and returns its name in the file.
func (f *linkFile) use(path string) string {
	if !slices.Contains(f.imports, path) {
		f.imports = append(f.imports, path)
	}
	return fmt.Sprint(private, slices.Index(f.imports, path))
}

func (f *linkFile) qualified(obj types.Object) string {
	return f.use(obj.Pkg().Path()) + "." + obj.Name()
}

func (f *linkFile) declare(format string, args ...any) {
	f.declarations = append(f.declarations, fmt.Sprintf(format, args...))
}

func (f *linkFile) export(name, expression string) {
	f.exports = append(f.exports, fmt.Sprintf("\t{%q, %s},\n", name, expression))
}

func (f *linkFile) source() string {
	var b strings.Builder
	b.WriteString("package main\n")
	for _, path := range f.imports {
		fmt.Fprintf(&b, "import %s %q\n", f.use(path), path)
	}
	fmt.Fprintf(&b, "%s\nvar %s = []%s{\n%s}\n", strings.Join(f.declarations, "\n"), symbolsName, symbolType, strings.Join(f.exports, ""))
	return b.String()
}
