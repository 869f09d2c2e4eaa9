package main

import (
	"bytes"
	"go/build"
	"go/importer"
	"go/token"
	"go/types"
	"os/exec"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/hostlib/stub"
)

// unlinked packages change the process merely by being linked, or have no Go API.
// Cells reach them through the compiler.
var unlinked = []string{"expvar", "net/http/pprof", "runtime/cgo", "runtime/race", "time/tzdata", "unsafe"}

// The API of the machine packages differs between the supported architectures.
var (
	machinePackages = []string{"runtime", "syscall"}
	architectures   = []string{"amd64", "arm64"}
)

func generateStd() (output, error) {
	list, err := exec.Command("go", "list", "std").Output()
	if err != nil {
		return nil, err
	}
	paths := slices.DeleteFunc(strings.Fields(string(list)), func(path string) bool {
		return strings.Contains(path, "internal") || strings.HasPrefix(path, "vendor/") || slices.Contains(unlinked, path)
	})
	roots, err := load("", paths)
	if err != nil {
		return nil, err
	}
	out := output{}
	set := stub.Collect(roots...)
	text := bytes.NewBufferString(stub.Header)
	t := stub.NewTable()
	index := "var tables = map[string][]Symbol{\n"
	for _, pkg := range set.Packages() {
		if slices.Contains(machinePackages, pkg.Path()) {
			continue
		}
		text.Write(section(pkg.Path(), set.Source(pkg)))
		if slices.Contains(roots, pkg) {
			name := stub.Identifier(pkg.Path()) + "Symbols"
			t.Symbols(name, pkg, false)
			index += "\"" + pkg.Path() + "\": " + name + ",\n"
		}
	}
	t.Printf("%s}\n", index)
	if out["stdapi/tables.go"], err = t.Source("stdapi"); err != nil {
		return nil, err
	}
	out["stdapi/std.txt"] = text.Bytes()
	for _, arch := range architectures {
		if err := generateMachine(out, arch); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// generateMachine reads source, which spares compiling the library for arch.
func generateMachine(out output, arch string) (err error) {
	defer func(saved build.Context) { build.Default = saved }(build.Default)
	build.Default.GOOS, build.Default.GOARCH, build.Default.CgoEnabled = "linux", arch, false
	from := importer.ForCompiler(token.NewFileSet(), "source", nil)
	text := bytes.NewBufferString(stub.Header)
	t := stub.NewTable()
	t.ImportBlank("embed")
	t.Printf("//go:embed %s.txt\nvar machine string\n\n", arch)
	for _, path := range machinePackages {
		var pkg *types.Package
		if pkg, err = from.Import(path); err != nil {
			return err
		}
		text.Write(section(path, stub.Collect(pkg).Source(pkg)))
		t.Printf("func init() { tables[%q] = %sSymbols }\n\n", path, path)
		t.Symbols(path+"Symbols", pkg, false)
	}
	out["stdapi/"+arch+".txt"] = text.Bytes()
	out["stdapi/tables_linux_"+arch+".go"], err = t.Source("stdapi")
	return err
}
